"""Stata's .dta, with its value labels as categories and its missing codes as missing values."""

import warnings
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
lazy from pandas.io.stata import StataReader  # pandas loads slower than most matches run

from ...errors import InputError
from ..table import Table, check_limits

# A scale may label only its ends. With more bare values it is a measurement, such as an age.
_MAX_UNLABELLED = 10


def read(path: Path) -> Table:
    with path.open("rb") as file, warnings.catch_warnings(action="ignore"):
        try:
            # pandas would refuse the whole file if two codes shared a label, so labels are applied
            # here. It has no public name for the count of rows, or for each column's set of labels.
            with StataReader(file, convert_categoricals=False) as reader:
                names = list(reader.variable_labels())
                check_limits(path, reader._nobs, len(names), names)
                frame = reader.read()
                sets = reader.value_labels()
                labels = [sets.get(name, {}) for name in reader._lbllist]
            columns = [pa.array(frame[name].to_numpy(), from_pandas=True) for name in names]
        except InputError, MemoryError:
            raise
        except Exception:  # pandas has no one class for a damaged file
            raise InputError(f"{path} is not a Stata file, or is damaged") from None
    levels = {}
    for k, own in enumerate(labels):
        codes = sorted(columns[k].drop_null().unique().to_pylist()) if own else []
        unlabelled = sum(code not in own for code in codes)
        if unlabelled == len(codes):
            continue
        words = pa.array([own.get(code) or f"{code:.15g}" for code in codes])
        columns[k] = words.take(pc.index_in(columns[k], pa.array(codes, columns[k].type)))
        if unlabelled <= _MAX_UNLABELLED:
            levels[k] = words.unique()
    return Table(columns, names, levels=levels)
