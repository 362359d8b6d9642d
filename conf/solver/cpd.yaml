function: stls.cpd
options: {kind: affine}
label: CPD (100 steps)
colour: "#CC79A7"
marker: "P"
