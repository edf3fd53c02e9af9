"""The study's settings: the one source of defaults, validation and the reference page."""
