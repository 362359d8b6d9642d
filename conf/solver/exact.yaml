function: stls.exact
label: True minimiser
colour: "#999933"
marker: "*"
