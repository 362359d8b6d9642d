function: stls.alta
options: {cost: c2}
label: ALTA C2
colour: "#56B4E9"
marker: "s"
