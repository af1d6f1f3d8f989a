"""Read the ids of an index's rows."""

import re
from typing import Any

import numpy as np
from numpy.typing import NDArray

from halfhash.data._read import read

_INT64 = np.iinfo(np.int64)
_WHOLE_NUMBER = re.compile(r"[+-]?[0-9]{1,30}")


def read_ids(source: str) -> NDArray[np.int64]:
    """Read one row or column of whole numbers, from a path as `read` takes it."""
    values = read(source)
    if sum(length > 1 for length in values.shape) > 1:
        raise ValueError(
            f"{source} has shape {values.shape}, and ids are one column. "
            "For a table, name the column as FILE:COLUMN."
        )
    values = values.ravel()
    if values.dtype.kind not in "iuf":
        # A table gives numbers as text if a float could not hold them.
        values = np.array([_parse(text, source) for text in values.astype(str).tolist()], object)
    elif values.dtype.kind == "f":
        _check_exact(values, source)
    if values.size and not _INT64.min <= int(values.min()) <= int(values.max()) <= _INT64.max:
        raise ValueError(f"{source} holds an id that does not fit int64. Give smaller ones.")
    return values.astype(np.int64, copy=False)


def _parse(text: str, source: str) -> int:
    if not _WHOLE_NUMBER.fullmatch(text):
        raise ValueError(
            f"{source} holds the text {text[:40]!r}, and ids are whole numbers. "
            "Keep your names in a list, and use their positions in it as the ids."
        )
    return int(text)


def _check_exact(values: NDArray[Any], source: str) -> None:
    if not (is_whole := np.isfinite(values) & (values == np.floor(values))).all():
        raise ValueError(
            f"{source} holds {values[is_whole.argmin()]}, and ids are whole numbers. Fix that row."
        )
    if (np.abs(values) >= 2.0 ** (np.finfo(values.dtype).nmant + 1)).any():
        raise ValueError(
            f"{source} holds ids that {values.dtype} may have rounded. Save them as int64."
        )
