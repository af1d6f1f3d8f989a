"""The memory that a saved file needs on a device, as the runtime itself measures it."""

from typing import NamedTuple

from halfhash.bindings._native.encoder import status_message
from halfhash.bindings._native.runtime import ffi, lib


class IndexMemory(NamedTuple):
    open: int
    search: int


def index_memory(file: bytes) -> IndexMemory:
    """Bytes to open a sound index with the portable kernels, and to search it with no filter."""
    start = ffi.from_buffer(file)
    size = lib.halfhash_index_open_size(start, len(file), 0)
    index, memory = ffi.new("halfhash_index **"), ffi.new("uint8_t[]", size)
    status = lib.halfhash_index_open(index, memory, size, start, len(file), 0)
    assert not status, status_message(status)
    # Results go to the caller's arrays, so neither k nor the effort changes the size.
    search = ffi.new("halfhash_search *", {"k": 1})
    return IndexMemory(size, lib.halfhash_index_search_size(index[0], search))
