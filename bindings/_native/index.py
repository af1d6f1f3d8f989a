"""The handle of an index in the C runtime."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from halfhash.bindings._native.encoder import BYTES, Codes, Rows, check_status, row_arguments
from halfhash.bindings._native.handle import Handle, memory
from halfhash.bindings._native.runtime import ffi, lib

Ids = NDArray[np.int64]
Distances = NDArray[np.float32]

METRICS = ("l2", "cosine")  # in the order of halfhash_metric
# Building the tables takes about as long as this many scans.
_SCANS_PER_BUILD = 200
_IDS, _FLOATS = ffi.typeof("int64_t[]"), ffi.typeof("float[]")
_ROWS, _SEARCH = ffi.typeof("halfhash_rows *"), ffi.typeof("halfhash_search *")


def _rows(rows: Rows, are_codes: bool) -> tuple[Any, Any]:
    """A halfhash_rows, and the pointer that it needs kept alive."""
    number, pointer, count, stride = row_arguments(rows)
    number = lib.HALFHASH_TYPE_CODE if are_codes else number
    return ffi.new(_ROWS, (pointer, count, stride, number)), pointer


class NativeIndex(Handle):
    kind = "index"
    # The tables, the radius that they were built for, and their memory.
    _tables: tuple[Any, int, Any] = ffi.NULL, -1, None
    _scanned = 0  # rows, by look-ups since then

    @property
    def next_id(self) -> int:
        return int(lib.halfhash_index_next_id(self._handle))

    def ids(self) -> Ids:
        ids = np.empty(len(self), np.int64)
        check_status(lib.halfhash_index_ids(self._handle, ffi.from_buffer(_IDS, ids)))
        return ids

    def add(self, rows: Rows, are_codes: bool, ids: Ids) -> None:
        described, _pointer = _rows(rows, are_codes)
        check_status(lib.halfhash_index_add(self._handle, described, ffi.from_buffer(_IDS, ids)))

    def remove(self, ids: Ids) -> None:
        check_status(lib.halfhash_index_remove(self._handle, ffi.from_buffer(_IDS, ids), len(ids)))

    def search(
        self,
        queries: Rows,
        are_codes: bool,
        effort: float,
        allowed: Ids | None,
        distances: Distances,
        ids: Ids,
    ) -> bool:
        """Fill `distances` and `ids`. Return False if a value is not finite."""
        filtered = (
            (ffi.NULL, 0) if allowed is None else (ffi.from_buffer(_IDS, allowed), len(allowed))
        )
        search = ffi.new(_SEARCH, (ids.shape[1], effort, *filtered))
        size = lib.halfhash_index_search_size(self._handle, search)
        described, _pointer = _rows(queries, are_codes)
        results = ffi.from_buffer(_IDS, ids), ffi.from_buffer(_FLOATS, distances)
        status = lib.halfhash_index_search(
            self._handle, described, search, *results, memory(size), size
        )
        if status != lib.HALFHASH_ERROR_NOT_FINITE:
            check_status(status)
        return not status

    def prepare_tables(self, radius: int, n_queries: int) -> None:
        """Build the tables of `within` for a larger radius, or once changes have made them slow."""
        tables, built_for, _ = self._tables
        self._scanned += n_queries * lib.halfhash_index_scanned(self._handle, tables)
        if built_for < radius or self._scanned > _SCANS_PER_BUILD * len(self):
            self._scanned = 0
            size = lib.halfhash_index_tables_size(self._handle, radius)
            built, room = ffi.new("halfhash_tables **"), memory(size)
            check_status(lib.halfhash_index_tables(built, room, size, self._handle, radius))
            self._tables = built[0], radius, room

    def within(self, codes: Codes, radius: int) -> tuple[Ids, NDArray[np.int32], Ids]:
        tables, _, _kept_alive = self._tables
        offsets = np.full(len(codes) + 1, 16 * len(codes) + 4096, np.uintp)
        status = lib.HALFHASH_ERROR_CAPACITY
        while status == lib.HALFHASH_ERROR_CAPACITY:
            ids, distances = np.empty(offsets[-1], np.int64), np.empty(offsets[-1], np.float32)
            arrays = (
                ffi.from_buffer("size_t[]", offsets),
                ffi.from_buffer(_IDS, ids),
                ffi.from_buffer(_FLOATS, distances),
            )
            found = ffi.new("halfhash_found *", (len(ids), *arrays))
            status = lib.halfhash_index_within(
                self._handle, tables, ffi.from_buffer(BYTES, codes), len(codes), radius, found
            )
        check_status(status)
        count = int(offsets[-1])
        return offsets.astype(np.int64), distances[:count].astype(np.int32), ids[:count].copy()
