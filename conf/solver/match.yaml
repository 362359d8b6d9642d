function: stls.match
label: match
colour: "#332288"
marker: "h"
