function: stls.experiments.models.dependent
label: Dependent
options: {rho: 0.9}
