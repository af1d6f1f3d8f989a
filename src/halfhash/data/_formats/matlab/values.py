"""Convert MATLAB structs, cells, chars and sparse matrices to arrays, for both file versions."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from halfhash.data._formats.arrays import Entry, Rows

# The arrays inside one value, by key suffix: "" for an array, "/X" for a struct's field.
Entries = dict[str, Entry]


def fields(values: Iterable[tuple[str, Entries]]) -> Entries:
    return {f"/{name}{rest}": entry for name, inner in values for rest, entry in inner.items()}


def variables(values: Iterable[tuple[str, Entries]]) -> Entries:
    return {name[1:]: entry for name, entry in fields(values).items()}


def cells(items: Sequence[Entries], shape: tuple[int, ...]) -> Entries:
    """Merge cells of single strings or numbers into one array. Number any others from 1."""
    shapes = {item[""].shape if "" in item else None for item in items}
    if shapes in ({(1,)}, {(1, 1)}):
        values = np.concatenate([item[""].open()[:].ravel() for item in items])
        return {"": Entry.of(values.reshape(shape, order="F"))}
    return fields((str(number), item) for number, item in enumerate(items, 1))


def text(lines: Iterable[str]) -> Entries:
    """One string for each row of a char array, without MATLAB's trailing padding."""
    return {"": Entry.of(np.array([line.rstrip(" ") for line in lines] or [""], str))}


def sparse(
    values: NDArray[Any], rows: NDArray[Any], starts: NDArray[Any], shape: tuple[int, int]
) -> Rows:
    """Make a CSC matrix dense. NumPy checks the indices, which SciPy's toarray would trust."""
    try:
        columns = np.arange(shape[1])
        counts = np.diff(starts).astype(np.int64)
        if (counts > len(values)).any() or counts.sum() > len(values) or (rows < 0).any():
            raise IndexError
        columns = np.repeat(columns, counts)
        dense = np.zeros(shape, values.dtype)
        dense[rows[: len(columns)], columns] = values[: len(columns)]
    except (IndexError, ValueError):
        raise ValueError("its sparse matrix is damaged. Write or copy it again.") from None
    return Rows.of(dense)


def unsupported(kind: str) -> Entries:
    reason = (
        f"it holds a MATLAB {kind}, not plain numbers or text. "
        "Save it again after double, table2array or cellstr."
    )
    return {"": Entry.unreadable(reason)}
