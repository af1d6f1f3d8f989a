"""The memory that a saved file needs on a device, as the runtime itself measures it."""

from typing import Any, NamedTuple

from halfhash.bindings._native.encoder import status_message
from halfhash.bindings._native.extractor import MAX_SIDE
from halfhash.bindings._native.runtime import ffi, lib


class IndexMemory(NamedTuple):
    open: int
    search: int


class GalleryMemory(NamedTuple):
    """A frame needs `beside_extraction` more than the extractor does, and `least_work` at least."""

    open: int
    least_work: int
    beside_extraction: int


def index_memory(file: bytes) -> IndexMemory:
    """Bytes to open a sound index with the portable kernels, and to search it with no filter."""
    index, memory = _open("index", file)
    # Results go to the caller's arrays, so neither k nor the effort changes the size.
    search = ffi.new("halfhash_search *", {"k": 1})
    return IndexMemory(len(memory), lib.halfhash_index_search_size(index, search))


def gallery_memory(file: bytes) -> GalleryMemory:
    """Bytes to open a sound gallery with the portable kernels, and to find its pictures."""
    gallery, memory = _open("gallery", file)
    sides = range(1, MAX_SIDE, 16)
    works = {side: lib.halfhash_gallery_work_size(gallery, side, side) for side in sides}
    beside = max(
        work - lib.halfhash_extract_size(side, side)
        for side, work in works.items()
        if work > works[1]
    )
    return GalleryMemory(len(memory), works[1], beside)


def _open(kind: str, file: bytes) -> tuple[Any, Any]:
    """The handle, and the memory that it lies in."""
    arguments = ffi.from_buffer(file), len(file), 0
    size = getattr(lib, f"halfhash_{kind}_open_size")(*arguments)
    handle, memory = ffi.new(f"halfhash_{kind} **"), ffi.new("uint8_t[]", size)
    status = getattr(lib, f"halfhash_{kind}_open")(handle, memory, size, *arguments)
    assert not status, status_message(status)
    return handle[0], memory
