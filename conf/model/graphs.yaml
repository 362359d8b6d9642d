function: stls.experiments.models.graphs
label: Graphs
options: {density: 1, rho: 0}
matrices: 5
