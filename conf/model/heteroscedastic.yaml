function: stls.experiments.models.heteroscedastic
label: Heteroscedastic
options: {ratio: 25}
