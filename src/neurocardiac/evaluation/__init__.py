"""Runs folds, and turns their predictions into scores, intervals, tests and explanations."""
