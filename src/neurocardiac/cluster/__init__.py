"""A study in progress: its status, an early report, tidying up, and sweeps."""
