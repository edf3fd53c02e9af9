"""CogAdapt (Mousavi et al. 2026) and its baselines, on torch and NumPy alone."""
