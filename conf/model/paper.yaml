function: stls.experiments.models.paper
label: The paper's
bounds: true
