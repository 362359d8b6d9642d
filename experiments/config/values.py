"""Read a setting's values, from YAML or the command line, and check their range."""

import math
import re
from collections.abc import Callable
from decimal import Decimal
from typing import Any

from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import ChoiceSweep, QuotedString, RangeSweep
from hydra.errors import HydraException

from stls.errors import InputError

MAX_VALUES = 1_000_000

# A sigma that falls with n, as in Figure 3.
OVER_N = re.compile(r"(\d+\.?\d*|\.\d+)/n")

_RULES: dict[str, tuple[type, Callable[[float], bool], str]] = {
    "n": (int, lambda v: 2 <= v <= 10**7, "a whole number from 2 to 10,000,000"),
    "p": (int, lambda v: 1 <= v <= 1000, "a whole number from 1 to 1,000"),
    "sigma": (float, lambda v: 0 <= v <= 1e6, "a number from 0 to 1e6"),
    "snr": (float, lambda v: v >= 1e-12, "a number of at least 1e-12"),
    "corruption": (float, lambda v: 0 <= v <= 1, "a number from 0 to 1"),
    "degrees": (float, lambda v: True, "a number"),
    "condition": (float, lambda v: 1 <= v <= 1e12, "a number from 1 to 1e12"),
    "replicates": (int, lambda v: v >= 1, "a whole number of at least 1"),
    "seed": (int, lambda v: v >= 0, "a whole number of at least 0"),
    "matrices": (float, lambda v: v >= 0, "a number of at least 0"),
}


def parse(key: str, text: str) -> Any:
    """The value of `key=text` in Hydra's grammar. Comma lists and ranges become lists."""
    try:
        value = OverridesParser.create().parse_override(f"value={text}").value()
    except HydraException:
        forms = "one value, a,b,c or [a,b,c] or range(start,stop,step)"
        raise InputError(f"cannot read {key}={text}: give {forms}") from None
    if isinstance(value, RangeSweep):
        return _range(key, value)
    return _unquoted(value.list if isinstance(value, ChoiceSweep) else value)


def numbers(key: str, value: Any) -> list[Any]:
    """A setting's distinct values, in the order given."""
    if isinstance(value, str):
        value = parse(key, value)
    values = value if isinstance(value, list) else [value]
    if not values:
        raise InputError(f"{key} has no values")
    return list(dict.fromkeys(number(key, each) for each in values))


def number(key: str, value: Any) -> Any:
    """One value in its key's own type, so that 1 and 1.0 are the same point."""
    kind, allowed, wanted = _RULES[key.rpartition(".")[2]]
    real = type(value) is int or (type(value) is float and math.isfinite(value))
    if not (real and allowed(value) and (kind is float or value == int(value))):
        raise InputError(f"{key} must be {wanted}, not {value!r}")
    return kind(value) + 0  # and -0.0 is 0.0


def _unquoted(value: Any) -> Any:
    if isinstance(value, list):
        return [_unquoted(each) for each in value]
    return value.text if isinstance(value, QuotedString) else value


def _range(key: str, sweep: RangeSweep) -> list[float]:
    """In decimals, because Hydra's own range(0.1,0.4,0.1) drifts and takes in 0.4."""
    start, stop, step = (Decimal(str(each)) for each in (sweep.start, sweep.stop, sweep.step))
    if not (step and all(each.is_finite() for each in (start, stop, step))):
        raise InputError(f"the range of {key} needs finite ends and a step other than 0")
    count = math.ceil((stop - start) / step)
    if count > MAX_VALUES:
        raise InputError(f"the range of {key} has {count:,} values; the limit is {MAX_VALUES:,}")
    return [float(start + k * step) for k in range(count)]
