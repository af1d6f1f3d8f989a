"""The handle of a gallery in the C runtime."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from halfhash.bindings._native.encoder import check_status
from halfhash.bindings._native.extractor import Pixels, describe_image, with_packed_rows
from halfhash.bindings._native.handle import Handle, memory
from halfhash.bindings._native.runtime import ffi, lib

MAX_PICTURES: int = lib.HALFHASH_MAX_PICTURES
MAX_PICTURE_KEYPOINTS: int = lib.HALFHASH_MAX_PICTURE_KEYPOINTS
MAX_NAME_BYTES: int = lib.HALFHASH_MAX_NAME_BYTES
# In the order of gallery/stages.h.
FIND_STAGES = ("extract", "search", "vote", "verify")


class Picture(NamedTuple):
    name: str
    width: int
    height: int
    n_keypoints: int


class Added(NamedTuple):
    n_keypoints: int
    is_plain: bool
    duplicate: str | None


def encode_name(name: str) -> bytes:
    """A file name that is not UTF-8 keeps its bytes."""
    return name.encode(errors="surrogateescape")


def _picture(described: Any) -> Picture:
    name = ffi.unpack(described.name, described.name_size).decode(errors="surrogateescape")
    return Picture(name, described.width, described.height, described.n_keypoints)


class NativeGallery(Handle):
    kind = "gallery"

    def __contains__(self, name: bytes) -> bool:
        return bool(lib.glue_gallery_has(self._handle, name, len(name)))

    @property
    def name_bytes(self) -> int:
        return int(lib.glue_gallery_name_bytes(self._handle))

    def pictures(self) -> list[Picture]:
        described = ffi.new("halfhash_picture[]", len(self))
        check_status(lib.halfhash_gallery_pictures(self._handle, described))
        return list(map(_picture, described))

    def add(self, name: bytes, pixels: Pixels, bgr: bool, size: tuple[int, int]) -> Added:
        """There must be room. `size` is the picture's own, of which `pixels` may be less."""
        pixels, added = with_packed_rows(pixels), ffi.new("halfhash_added *")
        arguments = name, len(name), describe_image(pixels, bgr), added, *self._work(pixels)
        check_status(lib.halfhash_gallery_add(self._handle, *arguments))
        lib.glue_gallery_resize_last(self._handle, *size)
        duplicate = _picture(added.duplicate).name if added.duplicate.name else None
        return Added(added.n_keypoints, bool(added.is_plain), duplicate)

    def remove(self, name: bytes) -> None:
        check_status(lib.halfhash_gallery_remove(self._handle, name, len(name)))

    def find(
        self, pixels: Pixels, bgr: bool, last_stage: str = FIND_STAGES[-1]
    ) -> list[tuple[Picture, int, NDArray[np.float64], NDArray[np.float64]]]:
        """Each sighting's picture, inliers, corners and homography."""
        pixels, count = with_packed_rows(pixels), ffi.new("size_t *")
        found = ffi.new("halfhash_sighting[]", lib.HALFHASH_MAX_SIGHTINGS)
        arguments = describe_image(pixels, bgr), found, len(found), count, *self._work(pixels)
        check_status(lib.glue_find_until(FIND_STAGES.index(last_stage), self._handle, *arguments))
        return [
            (
                _picture(one.picture),
                one.inliers,
                _matrix(one.corners, 2),
                _matrix(one.homography, 3),
            )
            for one in found[0 : count[0]]
        ]

    def _work(self, pixels: Pixels) -> tuple[Any, int]:
        size = lib.halfhash_gallery_work_size(self._handle, *pixels.shape[1::-1])
        return memory(size), size


def _matrix(floats: Any, n_columns: int) -> NDArray[np.float64]:
    return np.frombuffer(ffi.buffer(floats), np.float32).reshape(-1, n_columns).astype(np.float64)
