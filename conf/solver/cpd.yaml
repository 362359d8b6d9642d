function: stls.cpd
options: {kind: affine}
label: CPD
colour: "#CC79A7"
marker: "P"
