"""Algorithm 1 of the JSD paper in vectorised NumPy and SciPy: the peer of the native selector."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse


def select(X: NDArray[Any], y: NDArray[Any], n_bits: int) -> list[tuple[int, int]]:
    """The best of all tests `x[i] > x[j]`, bit by bit, until none gains anything.

    It has the native selector's savings: pure cells drop out, and so do classes of one row.
    Candidates go in blocks that stay in cache, and the counting is a sparse product.
    """
    n_features = X.shape[1]
    counter = np.uint16 if len(X) < 2**16 else np.int32
    n = np.arange(len(X) + 1)
    n_log_n = (n * np.log(np.maximum(n, 1))).astype(np.float32)
    cell = np.zeros(len(X), np.int64)
    chosen: list[tuple[int, int]] = []
    while len(chosen) < n_bits and len(X):
        _, group = np.unique(cell * (y.max() + 1) + y, return_inverse=True)
        cells, groups = _members(cell, counter), _members(group, counter)
        members = sparse.vstack([cells, groups], format="csr")
        sizes = np.diff(members.indptr)[:, None].astype(counter)
        signs = np.repeat(np.float32([-1, 1]), [cells.shape[0], groups.shape[0]])
        gains = np.empty((n_features, n_features), np.float32)
        for i in range(n_features):
            ones = members @ (X[:, i, None] > X).astype(counter)
            gains[i] = signs @ (n_log_n.take(ones) + n_log_n.take(sizes - ones))
        # The diagonal tests split nothing, so they hold the score before this bit.
        i, j = divmod(int(gains.argmax()), n_features)
        if gains[i, j] <= gains[0, 0] + 1e-3:
            break
        chosen.append((i, j))
        _, first, cell = np.unique(2 * cell + (X[:, i] > X[:, j]), True, True)
        mixed = np.bincount(cell, y != y[first][cell])[cell] > 0
        X, y, cell = X[mixed], y[mixed], cell[mixed]
    return chosen


def _members(sets: NDArray[Any], dtype: type) -> Any:
    """A 0/1 matrix with a row for each set of two or more."""
    matrix = sparse.csr_array((np.ones(len(sets), dtype), (sets, np.arange(len(sets)))))
    return matrix[np.diff(matrix.indptr) > 1]
