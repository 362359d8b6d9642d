# The paper's X: orthogonal columns of equal length.
condition: 1
