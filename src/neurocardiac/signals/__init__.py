"""Arrays to arrays: filters, spectra, beats, heart-rate variability and leads. No I/O."""
