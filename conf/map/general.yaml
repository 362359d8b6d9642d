# R = Q1 diag(condition^-1/2 ... condition^1/2) Q2, drawn anew for each replicate.
condition: 2
