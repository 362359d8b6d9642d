function: stls.aloa
label: ALOA
colour: "#D55E00"
marker: "v"
