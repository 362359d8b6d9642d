"""Trials in, scores out: workers, clusters and the store."""
