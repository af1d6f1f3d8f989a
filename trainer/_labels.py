"""Bring every form of `y` into one: the classes or tags that each row has."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import DTypeLike
from scipy import sparse

from halfhash._label_forms import as_label_array, class_entries, tag_entries
from halfhash.bindings import Indices, Rows
from halfhash.trainer._clusters import cluster
from halfhash.trainer._parameters import check_count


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
        """0 or 1 for each row and class."""
        ones = np.ones(len(self.rows), dtype)
        return sparse.csr_array((ones, (self.rows, self.classes)), (n_rows, self.n_classes))

    def record(self) -> dict[str, object]:
        return {
            "n_classes": self.n_classes,
            "n_labelled_rows": int(np.count_nonzero(np.bincount(self.rows))),
        }


def is_tag_matrix(y: Any, n_rows: int) -> bool:
    """If so, to have no tag is a label too. Otherwise a row with no class is unknown."""
    return y is not None and as_label_array(y, n_rows).ndim == 2
