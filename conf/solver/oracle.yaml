function: stls.oracle
true_map: true
label: Oracle (true R)
colour: "#000000"
marker: "x"
