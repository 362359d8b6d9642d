function: stls.alta
options: {cost: c3}
label: ALTA C3
colour: "#009E73"
marker: "^"
