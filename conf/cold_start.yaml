defaults:
  - override map: general
  - _self_

title: Recovery with no starting guess
x: sigma
sigma: [0.02, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5]
p: [2, 3, 5, 10, 30]
corruption: 1
solvers: [match, cpd, alta_c4, oracle]
plots:
  main: [rows_right, r_error]
  errors: null
  recovery: [recovery]
