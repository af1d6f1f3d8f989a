"""Score codes by how well Hamming distance retrieves the rows that are relevant to a query."""

from collections.abc import Iterable
from dataclasses import dataclass
from numbers import Integral
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike, NDArray

from halfhash._progress import task
from halfhash._threads import map_slices, thread_count
from halfhash.bindings import Model, check_model

if TYPE_CHECKING:
    from halfhash.evaluation._scores.relevance import Relevance

Codes = NDArray[np.uint8]

_PAPER_RADIUS = 3
_DEFAULT_K = (1, 10, 100, 1000)
# Fixed, so that sums are taken in the same order whatever the number of threads.
_QUERIES_PER_BLOCK = 32
# On a smaller database the interpreter takes most of the time, and threads contend for the GIL.
_MIN_ROWS_FOR_THREADS = 20_000


@dataclass(frozen=True)
class Retrieval:
    """Retrieval scores, each from 0 to 1. A radius is inclusive.

    Attributes
    ----------
    mean_average_precision
        Over the whole database ranked by Hamming distance. Equal distances go to the lower index.
    recall_at
        For each k, the mean share of a query's relevant rows that are among its first k.
    precision_by_radius, recall_by_radius
        One value for each radius from 0 to `n_bits`, pooled over all queries. Precision is 0 at a
        radius that retrieves nothing.
    answered_by_radius
        The share of queries that retrieve any row.
    radius3_precision
        The JSD paper's "mAP within radius 3", read as the mean of `precision_by_radius` over those
        of the radii 0 to 3 that retrieve anything, or 0 if none does. It rewards retrieving nearly
        nothing, so always quote `radius3_answered` beside it.
    radius3_answered
        The share of queries with any row within radius 3.
    n_queries, n_skipped
        The queries that were scored, and those left out because no row is relevant to them.
    """

    mean_average_precision: float
    recall_at: dict[int, float]
    precision_by_radius: tuple[float, ...]
    recall_by_radius: tuple[float, ...]
    answered_by_radius: tuple[float, ...]
    radius3_precision: float
    radius3_answered: float
    n_bits: int
    n_database: int
    n_queries: int
    n_skipped: int


def retrieval(
    model: Model,
    database: ArrayLike,
    queries: ArrayLike,
    *,
    database_labels: ArrayLike | None = None,
    query_labels: ArrayLike | None = None,
    neighbors: ArrayLike | None = None,
    k: int | Iterable[int] = _DEFAULT_K,
    n_jobs: int | None = None,
) -> Retrieval:
    """Encode a database and its queries, and score how well Hamming search retrieves.

    Parameters
    ----------
    database, queries
        Feature rows, of shape (n_database, n_features) and (n_queries, n_features).
    database_labels, query_labels
        Class labels or 0/1 tag matrices, dense or sparse, as `halfhash.train` takes them. A row is
        relevant to a query that shares its class or any of its tags. An unlabelled row stays in
        the database, and is relevant to no query.
    neighbors
        In place of labels: for each query, the indices of its relevant database rows. The lists
        may differ in length, or be padded with -1.
    k
        The depths of the ranking at which to report recall.
    n_jobs
        Threads. The default is every core. The scores do not depend on it.

    Examples
    --------
    >>> scores = retrieval(model, X, X_test, database_labels=y, query_labels=y_test)
    >>> scores.mean_average_precision, scores.recall_at[100]
    """
    check_model(model)
    return score_codes(
        _encode(model, database, "database", n_jobs),
        _encode(model, queries, "queries", n_jobs),
        model.n_bits,
        database_labels=database_labels,
        query_labels=query_labels,
        neighbors=neighbors,
        k=k,
        n_jobs=n_jobs,
    )


def score_codes(
    database: Codes,
    queries: Codes,
    n_bits: int,
    *,
    database_labels: ArrayLike | None = None,
    query_labels: ArrayLike | None = None,
    neighbors: ArrayLike | None = None,
    k: int | Iterable[int] = _DEFAULT_K,
    n_jobs: int | None = None,
) -> Retrieval:
    """`retrieval` on packed codes. Only their first `n_bits` bits count."""
    # Imported late, so that `inspect`, `match` and `bench` never wait for SciPy.
    from halfhash.evaluation._scores.relevance import relevance

    depths = _depths(k)
    threads = thread_count(n_jobs)
    columns = np.ascontiguousarray(_words(database, n_bits, "database").T)
    query_words = _words(queries, n_bits, "queries")
    relevant = relevance(len(database), len(queries), database_labels, query_labels, neighbors)
    if len(database) < _MIN_ROWS_FOR_THREADS:
        threads = 1

    with task("Scoring queries", len(queries)) as advance:

        def score(block: slice) -> _Sums:
            sums = _score_block(columns, query_words, block, relevant, n_bits, depths)
            advance(block.stop - block.start)
            return sums

        blocks = map_slices(score, len(queries), _QUERIES_PER_BLOCK, threads)
    return _averages(blocks, depths, len(database), len(queries))


@dataclass
class _Sums:
    """Sums over queries. `retrieved`, `hits` and `answered` have an entry for each radius."""

    queries: int
    average_precision: float
    recall_at: NDArray[np.float64]
    retrieved: NDArray[np.int64]
    hits: NDArray[np.int64]
    answered: NDArray[np.int64]


def _score_block(
    columns: NDArray[np.uint64],
    query_words: NDArray[np.uint64],
    block: slice,
    relevant: "Relevance",
    n_bits: int,
    depths: NDArray[np.int64],
) -> _Sums:
    """Score one query at a time, so that a thread needs only about 30 bytes per database row."""
    radii = np.arange(n_bits + 1, dtype=np.min_scalar_type(n_bits))
    sums = _Sums(0, 0.0, np.zeros(len(depths)), *np.zeros((3, n_bits + 1), np.int64))
    for query in range(block.start, block.stop):
        is_relevant = relevant(query)
        if not is_relevant.any():
            continue
        distances = np.zeros(columns.shape[1], radii.dtype)
        for column, word in zip(columns, query_words[query], strict=True):
            distances += np.bitwise_count(column ^ word)
        # On 8 and 16 bits NumPy's stable sort is a radix sort.
        order = distances.argsort(kind="stable")
        ranks = np.flatnonzero(is_relevant.take(order)) + 1
        retrieved = distances.searchsorted(radii, side="right", sorter=order)

        sums.queries += 1
        sums.average_precision += float((np.arange(1, len(ranks) + 1) / ranks).sum()) / len(ranks)
        sums.recall_at += ranks.searchsorted(depths, side="right") / len(ranks)
        sums.retrieved += retrieved
        sums.hits += ranks.searchsorted(retrieved, side="right")
        sums.answered += retrieved > 0
    return sums


def _averages(
    blocks: list[_Sums], depths: NDArray[np.int64], n_database: int, n_queries: int
) -> Retrieval:
    scored = sum(block.queries for block in blocks)
    if not scored:
        raise ValueError(
            "No query has a relevant row in the database, so there is nothing to score. "
            "Check that the labels or neighbors belong to these rows."
        )
    recall_at = np.sum([block.recall_at for block in blocks], axis=0) / scored
    retrieved = np.sum([block.retrieved for block in blocks], axis=0)
    hits = np.sum([block.hits for block in blocks], axis=0)
    answered = np.sum([block.answered for block in blocks], axis=0) / scored
    precision = hits / np.maximum(retrieved, 1)
    near = slice(_PAPER_RADIUS + 1)
    return Retrieval(
        mean_average_precision=sum(block.average_precision for block in blocks) / scored,
        recall_at=dict(zip(depths.tolist(), recall_at.tolist(), strict=True)),
        precision_by_radius=tuple(precision.tolist()),
        recall_by_radius=tuple((hits / hits[-1]).tolist()),
        answered_by_radius=tuple(answered.tolist()),
        radius3_precision=float(precision[near].sum() / max(np.count_nonzero(retrieved[near]), 1)),
        radius3_answered=float(answered[near][-1]),
        n_bits=len(retrieved) - 1,
        n_database=n_database,
        n_queries=scored,
        n_skipped=n_queries - scored,
    )


def _encode(model: Model, rows: ArrayLike, name: str, n_jobs: int | None) -> Codes:
    try:
        return np.atleast_2d(model.encode(rows, n_jobs=n_jobs))
    except ValueError as error:
        raise ValueError(f"In the {name}: {error}") from None


def _words(codes: Codes, n_bits: int, name: str) -> NDArray[np.uint64]:
    """The first `n_bits` of each code, padded with zeros to whole 64-bit words."""
    n_bytes = -(-n_bits // 8)
    if codes.dtype != np.uint8 or codes.ndim != 2 or codes.shape[1] < n_bytes:
        raise ValueError(
            f"The codes of the {name} are {codes.dtype} of shape {codes.shape}. "
            f"{n_bits} bits need uint8 of shape (n, {n_bytes}), as Model.encode gives."
        )
    if not len(codes):
        raise ValueError(f"There are no rows in the {name}. Scoring needs at least one.")
    padded = np.zeros((len(codes), -(-n_bytes // 8) * 8), np.uint8)
    padded[:, :n_bytes] = codes[:, :n_bytes]
    padded[:, n_bytes - 1] &= 0xFF >> (-n_bits % 8)
    return padded.view(np.uint64)


def _depths(k: int | Iterable[int]) -> NDArray[np.int64]:
    depths = list(k) if isinstance(k, Iterable) else [k]
    if not all(isinstance(depth, Integral) and depth >= 1 for depth in depths):
        raise ValueError(f"k is {k!r}. Give one or more whole numbers of at least 1.")
    return np.unique(np.array(depths, np.int64))
