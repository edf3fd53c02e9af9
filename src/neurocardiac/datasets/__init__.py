"""Files to recordings: one module for each data set."""
