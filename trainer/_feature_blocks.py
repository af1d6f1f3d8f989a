"""Lay out rows for the native loops that compare every pair of features."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from halfhash._threads import map_slices
from halfhash.bindings import Rows
from halfhash.trainer import _jsd_loop
from halfhash.trainer._jsd_loop import LANES

# Values prepared at a time, which bounds temporary arrays and the wait after Ctrl-C.
_CHUNK = 1 << 18
_CACHE_LINE = 64


def feature_blocks(X: Rows, threads: int, *, narrow: bool) -> NDArray[Any]:
    """Integers that compare within each row as `X` does, of shape (blocks, rows, LANES).

    They are int16, or with `narrow` int8 if they fit.
    """
    n_rows, n_features = X.shape
    fits = X.itemsize == 1 or (X.dtype.kind == "f" and n_features <= 256)
    starts = range(0, n_features, LANES)
    blocks = _aligned_zeros((len(starts), n_rows, LANES), np.int8 if narrow and fits else np.int16)

    def fill(part: slice) -> None:
        values = _signed_integers(X[part])
        for block, start in zip(blocks, starts, strict=True):
            block[part, : n_features - start] = values[:, start : start + LANES]

    map_slices(fill, n_rows, max(1, _CHUNK // n_features), threads)
    return blocks


def _signed_integers(X: Rows) -> NDArray[Any]:
    if X.dtype.kind == "f":
        return _jsd_loop.ranks(np.ascontiguousarray(X, np.float32), _jsd_loop.best_isa())
    return X.astype(np.int16) - 128 if X.dtype.kind == "u" else X


def _aligned_zeros(shape: tuple[int, int, int], dtype: type) -> NDArray[Any]:
    """An array that starts on a cache line, so that no vector load straddles two."""
    size = int(np.prod(shape)) * np.dtype(dtype).itemsize
    spare = np.zeros(size + _CACHE_LINE, np.uint8)
    return spare[-spare.ctypes.data % _CACHE_LINE :][:size].view(dtype).reshape(shape)
