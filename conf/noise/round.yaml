# The paper's covariance, sigma^2 I.
condition: 1
