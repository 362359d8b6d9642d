# The paper's R: a turn in each successive pair of axes.
degrees: 60
