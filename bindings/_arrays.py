"""Turn other libraries' arrays into NumPy's, without importing those libraries."""

from typing import Any

import numpy as np


def as_plain(values: Any) -> Any:
    """Convert a tensor, a column of rows, or floats that NumPy lacks, such as bfloat16.

    Anything else is returned as it is, so a DataFrame keeps its names and a lazy array stays lazy.
    """
    if isinstance(values, list | tuple):
        is_plain = not values or as_plain(values[0]) is values[0]
        return values if is_plain else [as_plain(row) for row in values]
    if hasattr(type(values), "detach"):
        return _from_torch(values)
    dtype = getattr(values, "dtype", None)
    is_ordinary = isinstance(dtype, np.dtype) and dtype.kind not in "OV"
    if is_ordinary or not hasattr(values, "__array__") or hasattr(values, "columns"):
        return values
    array = np.asarray(values)
    if array.dtype.kind == "V" and np.can_cast(array.dtype, np.float32):
        return array.astype(np.float32)
    if array.dtype == object and array.ndim == 1 and any(map(_is_row, array)):
        return _stacked(array.tolist())
    return values


def _from_torch(tensor: Any) -> Any:
    tensor = tensor.detach().cpu()
    is_narrow = tensor.is_floating_point() and tensor.element_size() < 4
    return (tensor.float() if is_narrow else tensor).numpy()


def _is_row(cell: object) -> bool:
    return isinstance(cell, list | tuple) or getattr(cell, "ndim", 0) > 0


def _stacked(cells: list[Any]) -> Any:
    length = next(len(cell) for cell in cells if _is_row(cell))
    for number, cell in enumerate(cells):
        if not _is_row(cell) or len(cell) != length:
            found = f"has {len(cell):,} values" if _is_row(cell) else f"is {cell!r:.40}"
            raise ValueError(
                f"Row {number:,} (counting from 0) {found}, and another has {length:,} values. "
                "Drop the row or fill it in."
            )
    return np.array(as_plain(cells))
