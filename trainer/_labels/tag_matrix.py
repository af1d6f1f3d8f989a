"""The labels as a 0/1 matrix, for the methods that regress on one."""

from typing import Any

import numpy as np
from scipy import sparse

from halfhash.bindings import Indices, Rows
from halfhash.trainer._labels.labels import Labels, is_tag_matrix

# CCA-ITQ and SDH hold dense matrices with one row or column per tag.
_MAX_TAGS = 2_048


def tag_matrix(labels: Labels, n_rows: int) -> sparse.csr_array:
    """The indicator matrix, of shape (rows, tags), of the 2,048 most frequent classes or tags.

    A tag that every row has is dropped, because SDH would spend bits on predicting it.
    """
    tags = labels.matrix(n_rows, np.float64)
    counts = np.bincount(labels.classes)
    order = np.argsort(-counts, kind="stable")
    commonest = order[counts[order] < n_rows][:_MAX_TAGS]
    return sparse.csr_array(tags[:, np.sort(commonest)])


def labelled_rows(tags: sparse.csr_array, y: Any) -> Indices:
    """The rows that have a class, or all the rows of a tag matrix."""
    if is_tag_matrix(y, tags.shape[0]):
        return np.arange(tags.shape[0])
    return np.flatnonzero(np.diff(tags.indptr))


def check_variation(X: Rows, tags: sparse.csr_array) -> None:
    """Refuse labelled rows that all have the same labels, or all the same features."""
    if np.isin(tags.sum(axis=0), (0, len(X))).all():
        raise ValueError(
            "The labelled rows all have one class, or the same tags. Label rows of two kinds."
        )
    if (X.min(axis=0) == X.max(axis=0)).all():
        raise ValueError("The labelled rows are all alike. Label some rows that differ.")
