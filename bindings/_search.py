"""Hamming search over packed codes."""

from collections.abc import Callable
from numbers import Real
from typing import Any, Literal, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from halfhash._threads import map_slices, thread_count
from halfhash.bindings._codes import as_codes
from halfhash.bindings._integers import INT32_MAX, check_integer
from halfhash.bindings._native.encoder import Codes, check_status
from halfhash.bindings._native.kernels import cpu_mask
from halfhash.bindings._native.runtime import ffi, lib

Distances = NDArray[np.int32]
Indices = NDArray[np.int64]
# Rows of query, index and distance: the runtime's halfhash_hit.
_Hits = NDArray[np.int32]

# A native call compares about this many bytes. That takes milliseconds, enough to use a thread.
_BYTES_PER_CALL = 1 << 30
# The runtime scans this many queries at once.
_QUERY_BLOCK = 32


def knn(
    queries: ArrayLike | None, database: ArrayLike | None, k: int = 2, *, n_jobs: int | None = None
) -> tuple[Distances, Indices]:
    """The `k` nearest database codes to each query.

    Codes are uint8 arrays of shape (n, n_bytes), and a 1-D array is one code. So is `bytes`, and
    int8 is taken for bytes minus 128. Large inputs use `n_jobs` threads, by default one for each
    core.

    Returns
    -------
    distances : int32 array of shape (n_queries, k)
    indices : int64 array of shape (n_queries, k)
        Nearest first, and equal distances go to the lower index. If the database has fewer than
        `k` codes, the rest is INT32_MAX and -1, as in FAISS.
    """
    k = check_integer("k", k, 1)
    query_codes, database_codes = _code_arrays(queries, database)
    distances, indices = (
        np.empty((len(query_codes), k), np.int32),
        np.empty((len(query_codes), k), np.int64),
    )
    cpu = cpu_mask()

    def search(part: slice) -> None:
        hits = np.empty((part.stop - part.start, k, 3), np.int32)
        check_status(
            lib.halfhash_knn(
                *_arguments(query_codes[part], database_codes), k, _hits_pointer(hits), cpu
            )
        )
        indices[part], distances[part] = hits[..., 1], hits[..., 2]

    map_slices(search, len(query_codes), _queries_per_call(database_codes), thread_count(n_jobs))
    return distances, indices


def within(
    queries: ArrayLike | None, database: ArrayLike | None, radius: int, *, n_jobs: int | None = None
) -> tuple[Indices, Distances, Indices]:
    """Every database code at a distance of `radius` or less from each query.

    The radius is inclusive, unlike FAISS's. The other arguments are as for `knn`.

    Returns
    -------
    offsets : int64 array of shape (n_queries + 1,)
    distances : int32 array
    indices : int64 array
        Those of query q are at `offsets[q]:offsets[q + 1]`, nearest first.
    """
    radius = check_integer("radius", radius, 0)
    query_codes, database_codes = _code_arrays(queries, database)
    cpu = cpu_mask()

    def search(part: Codes) -> _Hits:
        count = ffi.new("size_t *", 64 * len(part) + 4096)
        while True:
            hits = np.empty((count[0], 3), np.int32)
            arguments = (
                *_arguments(part, database_codes),
                radius,
                _hits_pointer(hits),
                len(hits),
                count,
                cpu,
            )
            if (status := lib.halfhash_within(*arguments)) != lib.HALFHASH_ERROR_CAPACITY:
                check_status(status)
                return hits[: count[0]].copy()

    hits = _search_in_blocks(search, query_codes, database_codes, n_jobs)
    offsets = np.searchsorted(hits[:, 0], np.arange(len(query_codes) + 1)).astype(np.int64)
    return offsets, hits[:, 2].copy(), hits[:, 1].astype(np.int64)


@overload
def match(
    a: ArrayLike | None,
    b: ArrayLike | None,
    ratio: float | None = ...,
    mutual: bool = ...,
    *,
    max_distance: int | None = ...,
    return_distances: Literal[False] = ...,
    n_jobs: int | None = ...,
) -> Indices: ...


@overload
def match(
    a: ArrayLike | None,
    b: ArrayLike | None,
    ratio: float | None = ...,
    mutual: bool = ...,
    *,
    max_distance: int | None = ...,
    return_distances: Literal[True],
    n_jobs: int | None = ...,
) -> tuple[Indices, Distances]: ...


def match(
    a: ArrayLike | None,
    b: ArrayLike | None,
    ratio: float | None = 0.8,
    mutual: bool = True,
    *,
    max_distance: int | None = None,
    return_distances: bool = False,
    n_jobs: int | None = None,
) -> Indices | tuple[Indices, Distances]:
    """Pair each code of `a` with its nearest in `b`, and keep the pairs that pass the tests below.

    Parameters
    ----------
    ratio : float or None
        Lowe's test on the two nearest distances, in integers so that every device agrees:
        `1000 * d1 < round(1000 * ratio) * d2`. If `b` has one code, the test passes.
    mutual : bool
        Keep a pair only if its code of `a` is in turn the nearest to its code of `b`.
    max_distance : int, optional
        Keep a pair only at this distance or less.

    Returns
    -------
    pairs : int64 array of shape (m, 2)
        An index into `a` and one into `b`, in the order of `a`.
    distances : int32 array of shape (m,), if `return_distances`
    """
    limit = INT32_MAX if max_distance is None else check_integer("max_distance", max_distance, 0)
    rules = ffi.new("halfhash_rules *", (_per_mille(ratio), limit, False))
    query_codes, database_codes = _code_arrays(a, b)
    cpu = cpu_mask()

    def search(part: Codes) -> _Hits:
        hits, count = np.empty((len(part), 3), np.int32), ffi.new("size_t *")
        check_status(
            lib.halfhash_match(
                *_arguments(part, database_codes), rules, _hits_pointer(hits), count, cpu
            )
        )
        return hits[: count[0]]

    hits = _search_in_blocks(search, query_codes, database_codes, n_jobs)
    if mutual:  # Done here, because each native call has seen only a part of `a`.
        targets, target_of_hit = np.unique(hits[:, 1], return_inverse=True)
        nearest = knn(database_codes[targets], query_codes, 1, n_jobs=n_jobs)[1][:, 0]
        hits = hits[nearest[target_of_hit] == hits[:, 0]]
    pairs = hits[:, :2].astype(np.int64)
    return (pairs, hits[:, 2].copy()) if return_distances else pairs


def _search_in_blocks(
    search: Callable[[Codes], _Hits], query_codes: Codes, database_codes: Codes, n_jobs: int | None
) -> _Hits:
    def search_block(part: slice) -> _Hits:
        hits = search(query_codes[part])
        hits[:, 0] += part.start
        return hits

    parts = map_slices(
        search_block, len(query_codes), _queries_per_call(database_codes), thread_count(n_jobs)
    )
    return np.concatenate([np.empty((0, 3), np.int32), *parts])


def _queries_per_call(database_codes: Codes) -> int:
    return _QUERY_BLOCK * min(
        max(_BYTES_PER_CALL // (_QUERY_BLOCK * database_codes.nbytes + 1), 1), 2048
    )


def _arguments(query_codes: Codes, database_codes: Codes) -> tuple[Any, ...]:
    queries, database = (
        ffi.from_buffer("uint8_t[]", codes) for codes in (query_codes, database_codes)
    )
    return queries, len(query_codes), database, len(database_codes), query_codes.shape[1]


def _hits_pointer(hits: _Hits) -> Any:
    return ffi.from_buffer("halfhash_hit[]", hits)


def _code_arrays(queries: ArrayLike | None, database: ArrayLike | None) -> tuple[Codes, Codes]:
    query_codes, database_codes = as_codes(queries), as_codes(database)
    if len(query_codes) and len(database_codes) and query_codes.shape[1] != database_codes.shape[1]:
        raise ValueError(
            f"One side has codes of {query_codes.shape[1]} bytes and the other of "
            f"{database_codes.shape[1]}. Encode both with the same model."
        )
    return query_codes, database_codes


def _per_mille(ratio: float | None) -> int:
    if ratio is None:
        return 0
    if not isinstance(ratio, Real) or not 0.001 <= float(ratio) <= 1:
        raise ValueError(f"ratio is {ratio!r}. Give a number from 0.001 to 1, or None for no test.")
    return round(1000 * float(ratio))
