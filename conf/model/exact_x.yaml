function: stls.experiments.models.exact_x
label: Exact X
