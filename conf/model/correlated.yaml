function: stls.experiments.models.correlated
label: Correlated
options: {rho: 0.5}
