"""The public `Index` class."""

import warnings
from collections.abc import Callable
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from halfhash import _progress
from halfhash._files import StrPath
from halfhash._threads import map_slices, thread_count
from halfhash.bindings._codes import as_codes
from halfhash.bindings._collection import Collection
from halfhash.bindings._format.limits import MAX_BITS
from halfhash.bindings._ids import IdsLike, as_ids, ids_for_rows
from halfhash.bindings._integers import INT32_MAX, check_integer
from halfhash.bindings._model import Model, as_model
from halfhash.bindings._native.encoder import BLOCK_BYTES, Codes, Rows
from halfhash.bindings._native.index import METRICS, Ids, NativeIndex
from halfhash.bindings._native.kernels import cpu_mask
from halfhash.bindings._native.runtime import ffi
from halfhash.bindings._rows import non_finite_error, warn_if_scale_differs

MAX_ROWS = 2**31 - 1
# The rows and the queries of one native call, so that progress shows and Ctrl-C works.
_REFINED_ROWS, _QUERIES, _WITHIN_QUERIES = 4096, 512, 4096


class Index(Collection[NativeIndex]):
    """Codes with ids, in which the nearest are found without a full scan.

    Threads may search at once, and a change waits for them. docs/guides/search.md is the guide.

    Parameters
    ----------
    model : Model, bundled name or path, optional
        With an `autoencoder` model, distances estimate the metric. With any other they are Hamming.
    metric : "l2" or "cosine"
    n_bytes : int, optional
        In place of a model, the length of the ready codes that the index will hold.
    """

    __slots__ = ()
    _native_type = NativeIndex

    def __init__(
        self,
        model: Model | StrPath | None = None,
        metric: str = "l2",
        *,
        n_bytes: int | None = None,
    ) -> None:
        if metric not in METRICS:
            raise ValueError(f'metric is {metric!r}. Choose "l2" or "cosine".')
        if (model is None) == (n_bytes is None):
            raise TypeError("Give an Index either a model, or n_bytes for ready codes.")
        size = 0 if n_bytes is None else check_integer("n_bytes", n_bytes, 1, MAX_BITS // 8)
        chosen = None if model is None else as_model(model)
        fields = chosen._encoder.model if chosen else ffi.NULL, size, METRICS.index(metric)
        super().__init__(NativeIndex.create(fields, cpu_mask()), chosen)

    @property
    def model(self) -> Model | None:
        return self._model

    @property
    def metric(self) -> str:
        return METRICS[int(self._native.settings.metric)]

    @property
    def n_bytes(self) -> int:
        return int(self._native.settings.n_bytes)

    @property
    def ids(self) -> Ids:
        """The id of every row, in rising order."""
        with self._lock:
            return np.sort(self._native.ids())

    def add(self, X: ArrayLike | None, ids: IdsLike | None = None) -> Ids:
        """Add rows of features, and return their ids.

        A row replaces any with the same id. Without `ids`, they count on from the largest so far.
        """
        model = self._needed_model("add_codes")
        if not model._has_decoder:
            return self.add_codes(model.encode(X), ids)
        rows = self._rows(model, X)
        if model._trained_range and self.metric == "l2":
            warn_if_scale_differs(rows, model._trained_range)
        for first in range(0, len(rows), _REFINED_ROWS):
            _check_finite(rows[first : first + _REFINED_ROWS], first)
        with self._lock.alone(), _progress.task("Adding rows", len(rows)) as advance:
            new_ids = ids_for_rows(ids, len(rows), self._native.next_id)
            native = self._with_room_for(len(rows))
            for first in range(0, len(rows), _REFINED_ROWS):
                part = slice(first, first + _REFINED_ROWS)
                native.add(rows[part], False, new_ids[part])
                advance(len(new_ids[part]))
            if len(rows) > len(native) // 16:
                native.sort()
        return new_ids

    def add_codes(self, codes: ArrayLike | None, ids: IdsLike | None = None) -> Ids:
        """As `add`, for ready codes."""
        rows = self._codes(codes)
        with self._lock.alone(), _progress.task("Adding codes", len(rows)) as advance:
            new_ids = ids_for_rows(ids, len(rows), self._native.next_id)
            self._with_room_for(len(rows)).add(rows, True, new_ids)
            advance(len(rows))
        return new_ids

    def remove(self, ids: IdsLike) -> int:
        """Remove the rows with these ids, and return how many there were."""
        unwanted = as_ids(ids)
        with self._lock.alone():
            before = len(self._native)
            self._with_room_for(0).remove(unwanted)
            return before - len(self._native)

    def merge(self, other: "Index") -> None:
        """Add the rows of an index with the same model and metric. They keep their ids."""
        if other is self:
            return
        with self._merging(other):
            total = len(self._native) + len(other._native)
            self._with_room_for(len(other._native)).merge(other._native)
            replaced = total - len(self._native)
        if replaced:
            warnings.warn(
                f"Both indexes had {replaced:,} of the ids, and the other's rows replaced these. "
                "To keep all rows, give each index its own ids.",
                stacklevel=2,
            )

    def search(
        self,
        Q: ArrayLike | None,
        k: int = 10,
        *,
        effort: float = 1.0,
        allowed: IdsLike | None = None,
        n_jobs: int | None = None,
    ) -> tuple[NDArray[Any], Ids]:
        """The `k` nearest rows to each row of features.

        Parameters
        ----------
        effort : float
            More takes longer and misses fewer. `math.inf` measures every row.
        allowed : ids, optional
            Only these may be found.
        n_jobs : int, optional
            Threads for many queries, by default one for each core.

        Returns
        -------
        distances : array of shape (n_queries, k)
            With an `autoencoder` model, float32 estimates of the Euclidean distance or of one minus
            the cosine. Otherwise int32 Hamming distances.
        ids : int64 array of shape (n_queries, k)
            Nearest first, and equal distances go to the lower id. If there are fewer than `k` rows,
            the rest have id -1, at a distance of infinity or INT32_MAX.
        """
        model = self._needed_model("search_codes")
        if model._has_decoder:
            return self._search(self._rows(model, Q), False, k, effort, allowed, n_jobs)
        # A few queries are not worth a thread, and on one they take the encoder's shortcut.
        are_few = isinstance(Q, np.ndarray) and Q.nbytes <= BLOCK_BYTES
        codes = model.encode(Q, n_jobs=1 if are_few else n_jobs)
        return self.search_codes(codes, k, effort=effort, allowed=allowed, n_jobs=n_jobs)

    def search_codes(
        self,
        codes: ArrayLike | None,
        k: int = 10,
        *,
        effort: float = 1.0,
        allowed: IdsLike | None = None,
        n_jobs: int | None = None,
    ) -> tuple[NDArray[np.int32], Ids]:
        """As `search`, for ready codes. The distances are Hamming with any model."""
        distances, ids = self._search(self._codes(codes), True, k, effort, allowed, n_jobs)
        # A missing row is at infinity, and float32 cannot hold INT32_MAX.
        return np.minimum(distances, INT32_MAX, dtype=np.float64).astype(np.int32), ids

    def within(
        self, codes: ArrayLike | None, radius: int = 3
    ) -> tuple[Ids, NDArray[np.int32], Ids]:
        """Every row at a Hamming distance of `radius` or less from each code. It misses none.

        The first call builds hash tables, which are not saved.

        Returns
        -------
        offsets : int64 array of shape (n_queries + 1,)
        distances : int32 array
        ids : int64 array
            Those of query q are at `offsets[q]:offsets[q + 1]`, nearest first.
        """
        radius, queries = check_integer("radius", radius, 0), self._codes(codes)
        with self._lock:
            self._native.prepare_tables(radius, len(queries))
            parts = [
                self._native.within(queries[first : first + _WITHIN_QUERIES], radius)
                for first in range(0, max(len(queries), 1), _WITHIN_QUERIES)
            ]
        if len(parts) == 1:
            return parts[0]
        offsets, distances, ids = zip(*parts, strict=True)
        counts = np.concatenate([[0], *map(np.diff, offsets)])
        return np.cumsum(counts), np.concatenate(distances), np.concatenate(ids)

    def __repr__(self) -> str:
        return f"<halfhash.Index: {len(self):,} rows, {self._kind}>"

    @property
    def _kind(self) -> str:
        if self._model is None:
            return f"{self.n_bytes}-byte codes"
        metric = f", metric {self.metric}" if self._model._has_decoder else ""
        return f"model {self._model.fingerprint:#018x}{metric}"

    def _with_room_for(self, n_rows: int) -> NativeIndex:
        """The native index, copied first if it is mapped or too small."""
        needed = len(self._native) + n_rows
        if needed > MAX_ROWS:
            raise ValueError(f"An index holds up to {MAX_ROWS:,} rows. Split them among several.")
        if self._native.file is not None or needed > self._native.settings.capacity:
            roomy = max(needed, len(self._native) * 3 // 2, 1024)
            self._native = self._native.copy(min(roomy, MAX_ROWS))
        return self._native

    def _needed_model(self, other_method: str) -> Model:
        if self._model is None:
            raise ValueError(f"This index holds ready codes and has no model. Use {other_method}.")
        return self._model

    @staticmethod
    def _rows(model: Model, X: ArrayLike | None) -> Rows:
        rows = model._rows(X)
        return rows if rows.ndim == 2 else rows[None]

    def _codes(self, values: ArrayLike | None) -> Codes:
        codes = as_codes(values)
        if len(codes) and codes.shape[1] != self.n_bytes:
            raise ValueError(
                f"These codes have {codes.shape[1]} bytes, and the index's have {self.n_bytes}. "
                "Encode them with the same model."
            )
        return codes

    def _search(
        self,
        queries: Rows,
        are_codes: bool,
        k: int,
        effort: float,
        allowed: IdsLike | None,
        n_jobs: int | None,
    ) -> tuple[NDArray[np.float32], Ids]:
        shape = len(queries), check_integer("k", k, 1)
        if not isinstance(effort, (float, Real)) or not effort > 0:
            raise ValueError(f"effort is {effort!r}. Give a number above 0, or math.inf.")
        effort = max(float(effort), 1e-9)  # float32 would round less to 0, which C takes for 1.
        allowed_ids = None if allowed is None else as_ids(allowed, "allowed")
        distances, ids = np.empty(shape, np.float32), np.empty(shape, np.int64)

        def search(part: slice) -> None:
            results = distances[part], ids[part]
            if not self._native.search(queries[part], are_codes, effort, allowed_ids, *results):
                _check_finite(queries[part], part.start)

        with self._lock:
            if len(queries) > _QUERIES or n_jobs not in (None, 1):
                _in_threads(search, len(queries), n_jobs)
            elif not self._native.search(queries, are_codes, effort, allowed_ids, distances, ids):
                _check_finite(queries, 0)
        return distances, ids


Index.__module__ = "halfhash"


def _in_threads(search: Callable[[slice], None], n_queries: int, n_jobs: int | None) -> None:
    with _progress.task("Searching", n_queries) as advance:

        def search_and_count(part: slice) -> None:
            search(part)
            advance(part.stop - part.start)

        map_slices(search_and_count, n_queries, _QUERIES, thread_count(n_jobs))


def _check_finite(rows: Rows, first_row: int) -> None:
    if not (finite := np.isfinite(rows).all(axis=1)).all():
        raise non_finite_error(first_row + int(finite.argmin()))
