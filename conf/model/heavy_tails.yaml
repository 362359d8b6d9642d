function: stls.experiments.models.heavy_tails
label: Heavy tails
options: {df: 3}
