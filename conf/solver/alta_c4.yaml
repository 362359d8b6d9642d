function: stls.alta
options: {cost: c4}
label: ALTA C4
colour: "#0072B2"
marker: "D"
