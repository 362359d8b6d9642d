title: Beyond the paper's model
model: [paper, heavy_tails, heteroscedastic, correlated, dependent, graphs]
hold: {n: 200}
n: logspace(50,400,4)
sigma: 0.1
solvers: [exact, match, alta_c3, alta_c4, aloa]
metrics: [bound_ratio]
replicates: 20
plots:
  main: [log_loss over model, r_error over model, bound_ratio over model, reliable over model]
  errors: null
