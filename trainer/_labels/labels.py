"""Convert every form of `y` to the classes or tags of each row. Without `y`, use k-means."""

import warnings
from dataclasses import dataclass
from math import isqrt
from typing import Any, Self

import numpy as np
from numpy.typing import DTypeLike
from scipy import sparse
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning
from threadpoolctl import threadpool_limits

from halfhash._label_forms import as_label_array, class_entries, tag_entries
from halfhash._progress import task
from halfhash._threads import map_slices
from halfhash.bindings import Indices, Rows
from halfhash.trainer._parameters import check_count, sample_rows

_MAX_DEFAULT_CLUSTERS = 100
_ROWS_PER_CLUSTER = 200


@dataclass(frozen=True, eq=False)
class Labels:
    """Row `rows[k]` has class `classes[k]`. A row appears once for each tag, or not at all.

    Entries are in order of row. Classes are numbered from 0, and each has a row.
    """

    rows: Indices
    classes: Indices

    @classmethod
    def of(cls, X: Rows, y: Any, n_clusters: int | None, rng: np.random.Generator) -> Self:
        """`y` is class labels, a dense or sparse 0/1 tag matrix, or None for k-means clusters."""
        if n_clusters is not None:
            check_count("n_clusters", n_clusters)
        labels = as_label_array(cluster(X, n_clusters, rng) if y is None else y, len(X))
        rows, values = class_entries(labels) if labels.ndim == 1 else tag_entries(labels)
        if not len(rows):
            raise ValueError(
                "No row has a label. Give some, or none at all to learn from clusters."
            )
        return cls(rows.astype(np.intp), np.unique(values, return_inverse=True)[1])

    @property
    def n_classes(self) -> int:
        return int(self.classes.max()) + 1

    def matrix(self, n_rows: int, dtype: DTypeLike) -> sparse.csr_array:
        """The 0/1 indicator matrix, of shape (rows, classes)."""
        ones = np.ones(len(self.rows), dtype)
        return sparse.csr_array((ones, (self.rows, self.classes)), (n_rows, self.n_classes))

    def record(self) -> dict[str, object]:
        return {
            "n_classes": self.n_classes,
            "n_labelled_rows": int(np.count_nonzero(np.bincount(self.rows))),
        }


def is_tag_matrix(y: Any, n_rows: int) -> bool:
    """In a tag matrix a row with no tag is still labelled. A row with no class is unlabelled."""
    return y is not None and as_label_array(y, n_rows).ndim == 2


def cluster(X: Rows, n_clusters: int | None, rng: np.random.Generator) -> Indices:
    """The cluster of each row. By default there are 100, or sqrt(rows) if that is less."""
    if n_clusters is None:
        n_clusters = min(_MAX_DEFAULT_CLUSTERS, isqrt(len(X)))
    if n_clusters > len(X):
        raise ValueError(
            f"n_clusters is {n_clusters:,} and there are {len(X):,} rows. Use fewer clusters."
        )
    sample = X[sample_rows(len(X), _ROWS_PER_CLUSTER * n_clusters, rng)].astype(np.float64)
    kmeans = KMeans(n_clusters, max_iter=25, copy_x=False, random_state=int(rng.integers(2**32)))
    # With several threads, k-means sums in a varying order and its result is not repeatable.
    with task("Clustering", 2) as advance, threadpool_limits(1), warnings.catch_warnings():
        # Duplicate rows may leave some clusters empty, which does no harm.
        warnings.simplefilter("ignore", ConvergenceWarning)
        kmeans.fit(sample)
        advance(1)
        parts = map_slices(lambda part: kmeans.predict(X[part].astype(np.float64)), len(X), 4096, 1)
        advance(1)
    return np.concatenate(parts).astype(np.intp)
