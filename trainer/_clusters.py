"""Classes for rows that have no labels: their k-means clusters."""

import warnings
from math import isqrt

import numpy as np
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning
from threadpoolctl import threadpool_limits

from halfhash._progress import task
from halfhash._threads import map_slices
from halfhash.bindings import Indices, Rows
from halfhash.trainer._sampling import sample_rows

_MOST_BY_DEFAULT = 100
_ROWS_A_CLUSTER = 200


def cluster(X: Rows, n_clusters: int | None, rng: np.random.Generator) -> Indices:
    """The cluster of each row. By default there are 100, or the root of the row count if fewer."""
    if n_clusters is None:
        n_clusters = min(_MOST_BY_DEFAULT, isqrt(len(X)))
    if n_clusters > len(X):
        raise ValueError(
            f"n_clusters is {n_clusters:,} and there are {len(X):,} rows. Use fewer clusters."
        )
    sample = X[sample_rows(len(X), _ROWS_A_CLUSTER * n_clusters, rng)].astype(np.float64)
    kmeans = KMeans(n_clusters, max_iter=25, copy_x=False, random_state=int(rng.integers(2**32)))
    # One thread, since with more the order of k-means's sums, and so its result, varies.
    with task("Clustering", 2) as advance, threadpool_limits(1), warnings.catch_warnings():
        # Duplicate rows may leave some clusters empty, which does no harm.
        warnings.simplefilter("ignore", ConvergenceWarning)
        kmeans.fit(sample)
        advance(1)
        parts = map_slices(lambda part: kmeans.predict(X[part].astype(np.float64)), len(X), 4096, 1)
        advance(1)
    return np.concatenate(parts).astype(np.intp)
