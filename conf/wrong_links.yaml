defaults:
  - override map: general
  - _self_

title: Regression with wrong links
n: 1000
p: 3
sigma: 0.5
model:
  name: exact_x
  moved: [0, 0.02, 0.05, 0.1, 0.2, 0.3, 0.5, 0.7, 0.8]
solvers: [regress, as_linked]
metrics: [coverage]
replicates: 50
plots:
  main: [r_error, coverage]
  errors: null
