# ALTA C4 and ALOA differ only in how they fit the map, so this isolates TLS against OLS.
defaults:
  - override map: general
  - override cloud: elongated
  - _self_

title: When does TLS beat OLS?
x: sigma
sigma: [0.05, 0.1, 0.2, 0.3, 0.4, 0.5]
p: [2, 10]
map:
  condition: [1, 8]
cloud:
  condition: [1, 4]
solvers: [alta_c4, aloa]
replicates: 40
plots:
  main: [r_error, hamming]
  errors: null
