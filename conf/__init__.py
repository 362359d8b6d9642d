"""The shipped experiments, solvers and designs, as Hydra YAML."""
