"""YAML and overrides in, a grid of trials out."""
