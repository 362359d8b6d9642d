title: Figure 2 carried on to 100,000 points
x: n
n: [10, 30, 100, 300, 1000, 3000, 10000, 30000, 100000]
solvers: [alta_c3, alta_c4]
replicates: 4
plots:
  main: [loss, bounds, seconds]
