"""Tables, figures and the page, from stored results. Nothing here fits a model."""
