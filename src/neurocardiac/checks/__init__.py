"""What `neurocardiac check` finds in a study, from headers and a few seconds of signal."""
