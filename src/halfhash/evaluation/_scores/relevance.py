"""Which database rows are relevant to a query: by a shared class or tag, or by a list."""

from collections.abc import Callable
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from halfhash._label_forms import as_label_array, class_entries, tag_entries
from halfhash.bindings import Indices

# Takes a query's index, and returns a mask of the relevant database rows.
Relevance = Callable[[int], NDArray[np.bool_]]


def relevance(
    n_database: int, n_queries: int, database_labels: Any, query_labels: Any, neighbors: Any
) -> Relevance:
    if not (database_labels is None) == (query_labels is None) == (neighbors is not None):
        raise ValueError(
            "Say which rows are relevant in one way: give either neighbors, "
            "or both database_labels and query_labels."
        )
    if neighbors is not None:
        # Each query has a tag of its own, which its neighbours share.
        members = _neighbor_lists(neighbors, n_database, n_queries)
        tags = list(np.arange(n_queries)[:, None])
    else:
        rows, labels = _entries(
            _labels(database_labels, n_database, "database_labels"),
            _labels(query_labels, n_queries, "query_labels"),
        )
        distinct, numbers = np.unique(labels, return_inverse=True)
        stored = rows < n_database
        members = _grouped(rows[stored], numbers[stored], len(distinct))
        tags = _grouped(numbers[~stored], rows[~stored] - n_database, n_queries)

    def relevant(query: int) -> NDArray[np.bool_]:
        mask = np.zeros(n_database, bool)
        for tag in tags[query]:
            mask[members[tag]] = True
        return mask

    return relevant


def _labels(given: Any, n_rows: int, name: str) -> Any:
    try:
        return as_label_array(given, n_rows)
    except ValueError as error:
        raise ValueError(f"In {name}: {error}") from None


def _entries(database: Any, queries: Any) -> tuple[Indices, NDArray[Any]]:
    """Each (row, label), with the queries numbered after the database rows."""
    if database.shape[1:] != queries.shape[1:]:
        forms = [f"{y.shape[1]} tags" if y.ndim == 2 else "classes" for y in (database, queries)]
        raise ValueError(
            f"database_labels has {forms[0]} and query_labels has {forms[1]}. "
            "Give both in the same form."
        )
    if database.ndim == 1:
        # Parsed together, since whether -1 is a class depends on all the other labels.
        dtype = None if database.dtype.kind == queries.dtype.kind else object
        return class_entries(np.concatenate([database, queries], dtype=dtype))
    (rows, tags), (query_rows, query_tags) = tag_entries(database), tag_entries(queries)
    rows = np.concatenate([rows, query_rows + database.shape[0]], dtype=np.intp)
    return rows, np.concatenate([tags, query_tags])


def _grouped(values: Indices, keys: Indices, n_keys: int) -> list[Indices]:
    """For each key from 0, the values that have it."""
    ordered = values[np.argsort(keys, kind="stable")]
    ends = np.bincount(keys, minlength=n_keys).cumsum().tolist()
    return [ordered[start:end] for start, end in pairwise([0, *ends])]


def _neighbor_lists(neighbors: Any, n_database: int, n_queries: int) -> list[Indices]:
    # Iterating over a DataFrame would give its column names.
    lists = neighbors if isinstance(neighbors, list | tuple) else np.atleast_1d(neighbors)
    if len(lists) != n_queries:
        raise ValueError(
            f"neighbors has {len(lists):,} rows and there are {n_queries:,} queries. "
            "Give one list of database indices for each query."
        )
    return [_indices(np.ravel(given), query, n_database) for query, given in enumerate(lists)]


def _indices(given: NDArray[Any], query: int, n_database: int) -> Indices:
    wrong = given
    if given.dtype.kind in "iuf":
        wrong = given[(given < -1) | (given >= n_database) | (given != np.floor(given))]
    if len(wrong):
        raise ValueError(
            f"The neighbors of query {query} hold {wrong[0]}. "
            f"Give indices of database rows, from 0 to {n_database - 1:,}, or -1 as padding."
        )
    return given[given >= 0].astype(np.intp)
