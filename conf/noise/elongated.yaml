# A diagonal covariance with this condition number; its variances average sigma^2.
condition: 10
