function: stls.experiments.solvers.regression
options: {wrong: null, x_noise: 0}
label: regress
colour: "#117733"
marker: "p"
