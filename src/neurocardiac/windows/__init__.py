"""Recordings to window tables: the grid, each feature group, their stores and the cohort."""
