function: stls.exact
label: Exact
colour: "#999933"
marker: "*"
