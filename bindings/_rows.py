"""Convert and check the feature rows that go to the runtime."""

import warnings
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from halfhash.bindings._arrays import as_plain
from halfhash.bindings._native.encoder import RUNTIME_TYPES, Rows, sampled_magnitude

_TYPE_SET = frozenset(RUNTIME_TYPES)
# Normalising makes OpenCV's SIFT about 500 times smaller, and pixels 255 times smaller.
_SCALE_FACTOR = 32


def as_rows(values: ArrayLike) -> Rows:
    """`values` in a runtime type, with each row contiguous. A usable array is not copied.

    Another type becomes the smallest runtime type that holds its values without loss, and
    otherwise float32. The shape is kept, and NaN and infinity pass through.
    """
    if type(values) is np.ndarray and values.dtype in _TYPE_SET and values.flags.c_contiguous:
        return values
    rows = _as_numbers(values)
    if rows.dtype not in _TYPE_SET:
        with np.errstate(over="ignore"):
            return rows.astype(_narrowest_type(rows), order="C")
    rows_are_contiguous = (
        rows.ndim == 2
        and rows.strides[1] == rows.itemsize
        and rows.strides[0] >= rows.shape[1] * rows.itemsize
    )
    return rows if rows_are_contiguous or rows.flags.c_contiguous else rows.copy(order="C")


def non_finite_error(row: int) -> ValueError:
    return ValueError(
        f"Row {row} (counting from 0) holds NaN, infinity or a value too large for float32. "
        "Drop the row or fill in its values."
    )


def _as_numbers(values: ArrayLike) -> Rows:
    if hasattr(values, "toarray"):
        raise TypeError("Sparse features are not supported. Pass X.toarray().")
    if isinstance(values, np.ndarray) and np.any(getattr(values, "mask", False)):
        raise ValueError("The features have masked values. Drop their rows or fill them in.")
    values = as_plain(values)
    try:
        rows = np.asarray(values)
        if rows.dtype == object:
            rows = rows.astype(np.float64)
    except (TypeError, ValueError) as error:
        raise type(error)(f"Features must be numbers, in rows of one length: {error}") from None
    if rows.dtype.kind not in "biuf":
        raise TypeError(f"Features must be real numbers, and these are {rows.dtype}.")
    return rows


def _narrowest_type(rows: Rows) -> np.dtype[Any]:
    # float32 holds every integer that the integer types hold, so floats need no search.
    if rows.dtype.kind != "f" and rows.size:
        low, high = int(rows.min()), int(rows.max())
        for dtype in RUNTIME_TYPES[:-1]:
            if np.iinfo(dtype).min <= low and high <= np.iinfo(dtype).max:
                return dtype
    return RUNTIME_TYPES[-1]


def warn_if_scale_differs(rows: Rows, trained_range: tuple[float, float]) -> None:
    """Warn of rows scaled unlike the training rows, since their codes are nearly constant."""
    low, high = trained_range
    found, expected = sampled_magnitude(rows), max(-low, high)
    # Small values alone are no sign of a mistake: most rows of counts lie far below the largest.
    looks_normalised = (
        rows.dtype.kind == "f" and 0 < found <= 1 and _SCALE_FACTOR * found < expected
    )
    if looks_normalised or found > _SCALE_FACTOR * expected > 0:
        rounded = float(f"{found:.1g}")  # so that a loop over rows repeats one warning
        warnings.warn(
            f"These rows reach about {rounded:g}, and the model was trained on values from {low:g} "
            f"to {high:g}. Its bits depend on that scale: give it rows scaled as in training.",
            stacklevel=3,
        )
