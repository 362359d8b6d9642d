function: stls.experiments.metrics.coverage
label: Coverage of 95% intervals
