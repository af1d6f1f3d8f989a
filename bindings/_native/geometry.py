"""The C runtime's homography and pose on NumPy arrays."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from halfhash.bindings._native.encoder import BYTES, check_status
from halfhash.bindings._native.handle import memory
from halfhash.bindings._native.runtime import ffi, lib

Floats = NDArray[np.float64]

MAX_POINTS: int = lib.HALFHASH_MAX_POINTS
_POINTS, _FLOATS = ffi.typeof("halfhash_point[]"), ffi.typeof("float[]")


def fit_homography(
    a: Floats, b: Floats, threshold: float
) -> tuple[Floats | None, NDArray[np.bool_]]:
    homography, inliers = np.empty((3, 3), np.float32), np.empty(len(a), np.bool_)
    n_inliers, size = ffi.new("size_t *"), lib.halfhash_find_homography_size(len(a))
    matches = _pointer(a, _POINTS), _pointer(b, _POINTS), len(a)
    results = _pointer(homography), ffi.from_buffer(BYTES, inliers), n_inliers
    check_status(lib.halfhash_find_homography(*matches, threshold, *results, memory(size), size))
    return homography.astype(np.float64) if n_inliers[0] else None, inliers


def fit_pose(
    homography: Floats, size: tuple[int, int], camera_matrix: Floats
) -> tuple[Floats, Floats] | None:
    """The pose in widths of the picture, or None if no camera could see it so."""
    rotation, translation = np.empty((3, 3), np.float32), np.empty(3, np.float32)
    view = _pointer(homography), *size, _pointer(camera_matrix)
    if lib.halfhash_pose(*view, 1, _pointer(rotation), _pointer(translation)):
        return None
    return rotation.astype(np.float64), translation.astype(np.float64)


def _pointer(array: NDArray[Any], kind: Any = _FLOATS) -> Any:
    """Points into the array if it is packed float32, and otherwise into a copy."""
    return ffi.from_buffer(kind, np.ascontiguousarray(array, np.float32))
