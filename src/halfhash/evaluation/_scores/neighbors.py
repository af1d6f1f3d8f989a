"""Exact Euclidean nearest neighbours, the ground truth for unlabelled retrieval."""

from numbers import Integral

import numpy as np
from numpy.typing import ArrayLike, NDArray

from halfhash.bindings import as_rows, non_finite_error

_MAX_DEFAULT_K = 100


def true_neighbors(
    database: ArrayLike, queries: ArrayLike, k: int | None = None
) -> NDArray[np.int64]:
    """Each query's `k` nearest database rows by Euclidean distance, nearest first.

    The default `k` is 1% of the database, and at most 100. Pass the result to `retrieval`.
    """
    database_rows, query_rows = _floats(database, "database"), _floats(queries, "queries")
    if database_rows.shape[1] != query_rows.shape[1]:
        raise ValueError(
            f"The database has {database_rows.shape[1]:,} features and the queries have "
            f"{query_rows.shape[1]:,}. Give both the same features."
        )
    if k is None:
        k = min(max(len(database_rows) // 100, 1), _MAX_DEFAULT_K)
    if not isinstance(k, Integral) or not 1 <= int(k) <= len(database_rows):
        raise ValueError(f"Cannot find {k!r} neighbours. Ask for 1 to {len(database_rows):,}.")
    return euclidean_search(query_rows, database_rows, k)[1]


def euclidean_search(
    queries: ArrayLike, database: ArrayLike, k: int = 2
) -> tuple[NDArray[np.float64], NDArray[np.int64]]:
    """Distances and indices, as `halfhash.knn` gives for codes."""
    # Imported late, so that timing and matching files never wait for scikit-learn.
    from sklearn.neighbors import NearestNeighbors

    index = NearestNeighbors(n_neighbors=k, algorithm="brute").fit(np.asarray(database, np.float32))
    distances, indices = index.kneighbors(np.asarray(queries, np.float32))
    return distances, indices


def _floats(given: ArrayLike, name: str) -> NDArray[np.float32]:
    rows = np.atleast_2d(as_rows(given)).astype(np.float32, copy=False)
    if rows.ndim != 2 or not rows.size:
        raise ValueError(f"In the {name}: the shape is {rows.shape}. Give rows of features.")
    if not (is_finite := np.isfinite(rows).all(axis=1)).all():
        raise ValueError(f"In the {name}: {non_finite_error(int(is_finite.argmin()))}")
    return rows
