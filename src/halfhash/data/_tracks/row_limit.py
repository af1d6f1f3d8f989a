"""Limit the number of training rows without splitting a track."""

from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import NDArray

Labelled = tuple[NDArray[Any], NDArray[np.int64]]

MAX_ROWS = 100_000


def check_max_rows(max_rows: int) -> None:
    if not isinstance(max_rows, Integral) or max_rows < 1:
        raise ValueError(f"max_rows is {max_rows!r}. Give a number of rows, such as {MAX_ROWS}.")


def limit_rows(labels: NDArray[np.int64], max_rows: int) -> NDArray[np.intp]:
    """Return the row indices of as many whole tracks as fit, lowest label first."""
    rows = np.argsort(labels, kind="stable")
    if len(rows) > max_rows:
        rows = rows[labels[rows] < labels[rows[max_rows]]]
        if not len(rows):
            raise ValueError(f"max_rows is {max_rows}, which is less than one track. Raise it.")
    return rows


def renumber(labels: NDArray[np.int64]) -> NDArray[np.int64]:
    return np.unique(labels, return_inverse=True)[1].astype(np.int64)
