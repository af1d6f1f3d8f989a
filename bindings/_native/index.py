"""The handle of an index in the C runtime."""

from collections.abc import Callable
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from halfhash._files import Contents
from halfhash.bindings._format.file import stated_size
from halfhash.bindings._native.encoder import Codes, Rows, check_status, row_arguments
from halfhash.bindings._native.files import check_file, check_no_stray_bytes
from halfhash.bindings._native.runtime import ffi, lib

Ids = NDArray[np.int64]
Distances = NDArray[np.float32]

METRICS = ("l2", "cosine")  # in the order of halfhash_metric
# Building the tables takes about as long as this many scans.
_SCANS_PER_BUILD = 200
_BYTES, _IDS, _FLOATS = (ffi.typeof(f"{name}[]") for name in ("uint8_t", "int64_t", "float"))
_ROWS, _SEARCH = ffi.typeof("halfhash_rows *"), ffi.typeof("halfhash_search *")


def _memory(size: int) -> Any:
    """Unlike ffi.new, this touches no page before the runtime does."""
    return ffi.from_buffer(_BYTES, np.empty(size, np.uint8))


def _rows(rows: Rows, are_codes: bool) -> tuple[Any, Any]:
    """A halfhash_rows, and the pointer that it needs kept alive."""
    number, pointer, count, stride = row_arguments(rows)
    number = lib.HALFHASH_TYPE_CODE if are_codes else number
    return ffi.new(_ROWS, (pointer, count, stride, number)), pointer


class NativeIndex:
    """Keeps alive the memory and the file that the C index points into."""

    def __init__(
        self, size: int, prepare: Callable[..., int], file: Contents | None = None
    ) -> None:
        self.file = file
        self._memory = _memory(size)
        handle = ffi.new("halfhash_index **")
        check_file(prepare(handle, self._memory, size), "index")
        self._handle = handle[0]
        self._settings = ffi.new("halfhash_index_settings *")
        check_status(lib.halfhash_index_get_settings(self._handle, self._settings))
        self.n_bytes: int = self._settings.n_bytes
        self.metric = METRICS[self._settings.metric]
        self.capacity: int = self._settings.capacity
        # The tables, the radius that they were built for, and their memory.
        self._tables: tuple[Any, int, Any] = ffi.NULL, -1, None
        self._scanned = 0  # rows, by look-ups since then

    @classmethod
    def create(cls, blob: bytes | None, n_bytes: int, metric: str, cpu: int) -> Self:
        model = ffi.new("halfhash_model *") if blob else ffi.NULL
        if blob:
            check_status(lib.halfhash_model_open(model, blob, len(blob)))
        settings = ffi.new("halfhash_index_settings *", (model, n_bytes, METRICS.index(metric), 0))
        size = lib.halfhash_index_create_size(settings, cpu)
        return cls(size, lambda *out: lib.halfhash_index_create(*out, settings, cpu))

    @classmethod
    def open(cls, file: Contents, cpu: int) -> Self:
        arguments = ffi.from_buffer(_BYTES, file), len(file), cpu
        size = lib.halfhash_index_open_size(*arguments)
        index = cls(size, lambda *out: lib.halfhash_index_open(*out, *arguments), file)
        check_no_stray_bytes(len(file) - lib.glue_index_file_size(index._handle), "index")
        return index

    def copy(self, capacity: int) -> Self:
        size = lib.halfhash_index_copy_size(self._handle, capacity)
        if not size:
            raise MemoryError(f"An index of {capacity:,} rows does not fit in this process.")
        return type(self)(size, lambda *out: lib.halfhash_index_copy(*out, self._handle, capacity))

    def __len__(self) -> int:
        return int(lib.halfhash_index_count(self._handle))

    @property
    def next_id(self) -> int:
        return int(lib.halfhash_index_next_id(self._handle))

    def model_blob(self) -> bytes | None:
        if not (model := self._settings.model):
            return None
        return bytes(ffi.buffer(model.header, stated_size(ffi.buffer(model.header, 24)[:])))

    def ids(self) -> Ids:
        ids = np.empty(len(self), np.int64)
        check_status(lib.halfhash_index_ids(self._handle, ffi.from_buffer(_IDS, ids)))
        return ids

    def check(self) -> None:
        check_file(lib.halfhash_index_check(self._handle), "index")

    def add(self, rows: Rows, are_codes: bool, ids: Ids) -> None:
        described, _pointer = _rows(rows, are_codes)
        check_status(lib.halfhash_index_add(self._handle, described, ffi.from_buffer(_IDS, ids)))

    def remove(self, ids: Ids) -> None:
        check_status(lib.halfhash_index_remove(self._handle, ffi.from_buffer(_IDS, ids), len(ids)))

    def merge(self, other: Self) -> None:
        check_file(lib.halfhash_index_merge(self._handle, other._handle), "index")

    def sort(self) -> int:
        """Put the rows in the order of a file, which is the quickest to search. Return its size."""
        size = ffi.new("size_t *")
        lib.halfhash_index_save(self._handle, ffi.NULL, 0, size)
        return int(size[0])

    def contents(self) -> Contents:
        if self.file is not None:
            return self.file
        file, size = bytearray(self.sort()), ffi.new("size_t *")
        target = ffi.from_buffer(_BYTES, file)
        check_status(lib.halfhash_index_save(self._handle, target, len(file), size))
        return file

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
            self._handle, described, search, *results, _memory(size), size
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
            built, memory = ffi.new("halfhash_tables **"), _memory(size)
            check_status(lib.halfhash_index_tables(built, memory, size, self._handle, radius))
            self._tables = built[0], radius, memory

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
                self._handle, tables, ffi.from_buffer(_BYTES, codes), len(codes), radius, found
            )
        check_status(status)
        count = int(offsets[-1])
        return offsets.astype(np.int64), distances[:count].astype(np.int32), ids[:count].copy()
