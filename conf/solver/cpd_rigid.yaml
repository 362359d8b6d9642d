function: stls.cpd
options: {kind: rigid}
label: Rigid CPD
colour: "#882255"
marker: "X"
