"""Seeded cohorts with a known workload effect, written as the public data sets lie on disk."""
