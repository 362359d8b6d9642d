# An X with this condition number; its squared norm stays n p.
condition: 4
