function: stls.cpd
options: {kind: affine, max_steps: 100000}
label: CPD (converged)
colour: "#661100"
marker: "d"
