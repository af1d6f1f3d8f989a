"""Convert and check the ids of an index's rows."""

from collections.abc import Iterable
from numbers import Integral

import numpy as np
from numpy.typing import ArrayLike

from halfhash.bindings._native.index import Ids

IdsLike = ArrayLike | Iterable[int]
_INT64 = np.iinfo(np.int64)


def as_ids(values: IdsLike, name: str = "ids") -> Ids:
    """One id, or any collection of them, as a contiguous int64 array."""
    if isinstance(values, Iterable) and not hasattr(values, "__array__"):
        # As objects, since NumPy would make floats of 2**63 beside -2.
        values = np.array(values if isinstance(values, str | bytes) else list(values), object)
    ids = np.atleast_1d(np.asarray(values))
    if ids.ndim != 1:
        raise ValueError(f"{name} has shape {ids.shape}. Give a flat list of ids.")
    if not len(ids):
        return np.empty(0, np.int64)
    types = set(map(type, ids)) if ids.dtype == object else {ids.dtype.type}
    if wrong := [kind for kind in types if kind is bool or not issubclass(kind, Integral)]:
        hint = "Keep other keys in a list of your own, and use their positions as ids."
        if wrong[0] in (bool, np.bool_):
            hint = "For a mask, give numpy.flatnonzero(mask)."
        raise TypeError(f"{name} must be integers, not {wrong[0].__name__}. {hint}")
    if ids.dtype.kind != "i" and not _INT64.min <= int(ids.min()) <= int(ids.max()) <= _INT64.max:
        raise ValueError(
            f"{name} run from {ids.min()} to {ids.max()}, and must fit int64. "
            "For unsigned 64-bit hashes, give ids.view(numpy.int64)."
        )
    return np.ascontiguousarray(ids, np.int64)


def ids_for_rows(values: IdsLike | None, count: int, next_id: int) -> Ids:
    """The given ids of `count` new rows, or else those from `next_id` on."""
    if values is None:
        if next_id + count - 1 > _INT64.max:
            raise ValueError("The index has used the largest id, so it cannot count on. Give ids.")
        return np.arange(count, dtype=np.int64) + min(next_id, _INT64.max)
    ids = as_ids(values)
    if len(ids) != count:
        raise ValueError(f"There are {len(ids):,} ids for {count:,} rows. Give one for each.")
    if (ids == -1).any():
        raise ValueError("The id -1 stands for no row in the results. Use any other.")
    return ids
