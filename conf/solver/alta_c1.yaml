function: stls.alta
options: {cost: c1}
label: ALTA C1
colour: "#E69F00"
marker: "o"
