"""Trained models in use: their bundles, prediction from files, and live streams."""
