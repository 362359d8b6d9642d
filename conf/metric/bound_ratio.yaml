function: stls.experiments.metrics.bound_ratio
label: Loss / tight bound
