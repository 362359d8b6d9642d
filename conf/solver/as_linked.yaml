function: stls.experiments.solvers.regression
options: {wrong: 0, x_noise: 0}
label: Least squares as linked
colour: "#882255"
marker: "<"
