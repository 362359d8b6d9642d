"""One file for each of the paper's solvers, and the exact estimator."""
