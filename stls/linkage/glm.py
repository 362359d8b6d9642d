"""The families of regression: linear, logistic and Poisson, each with its canonical link."""

from abc import ABC, abstractmethod
from typing import ClassVar

import numpy as np
from scipy.special import expit, logit

from ..checks import Floats, Mask


class ResponseFamily(ABC):
    """How the mean of a response follows from its linear predictor.

    Attributes:
        name: what users pass as `family`.
        values: the values that a response may take, in words.
        scale: what the linear predictor is, in words, with a place for the response's name.
        linear: whether the mean is the linear predictor itself.
    """

    name: ClassVar[str]
    values: ClassVar[str]
    scale: ClassVar[str]
    linear: ClassVar[bool] = False

    @abstractmethod
    def mean(self, linear: Floats) -> Floats:
        """Return the mean at each value of the linear predictor."""

    @abstractmethod
    def slope(self, mean: Floats) -> Floats:
        """Return the derivative of the mean, where it has these values."""

    @abstractmethod
    def link(self, mean: float) -> float:
        """Return the linear predictor that gives this mean."""

    @abstractmethod
    def allows(self, response: Floats) -> Mask:
        """Return which values a response may take."""


class Gaussian(ResponseFamily):
    """Linear regression."""

    name = "gaussian"
    values = "numbers"
    scale = "{}"
    linear = True

    def mean(self, linear: Floats) -> Floats:
        return linear

    def slope(self, mean: Floats) -> Floats:
        return np.ones_like(mean)

    def link(self, mean: float) -> float:
        return mean

    def allows(self, response: Floats) -> Mask:
        return np.isfinite(response)


class Binomial(ResponseFamily):
    """Logistic regression."""

    name = "binomial"
    values = "values from 0 to 1"
    scale = "the log odds of {}"

    def mean(self, linear: Floats) -> Floats:
        return expit(linear)

    def slope(self, mean: Floats) -> Floats:
        return mean * (1 - mean)

    def link(self, mean: float) -> float:
        return float(logit(mean))

    def allows(self, response: Floats) -> Mask:
        return (response >= 0) & (response <= 1)


class Poisson(ResponseFamily):
    """Log-linear regression of counts."""

    name = "poisson"
    values = "values of at least 0"
    scale = "the log of the mean of {}"

    def mean(self, linear: Floats) -> Floats:
        # The bound keeps squares finite while a fit that has no solution runs off.
        return np.exp(np.minimum(linear, 300))

    def slope(self, mean: Floats) -> Floats:
        return mean

    def link(self, mean: float) -> float:
        return float(np.log(mean))

    def allows(self, response: Floats) -> Mask:
        return response >= 0


RESPONSE_FAMILIES = {family.name: family for family in (Gaussian(), Binomial(), Poisson())}
