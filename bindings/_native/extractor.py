"""The C runtime's halfhash_extract on NumPy arrays."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from halfhash.bindings._native.encoder import Codes, Encoder, status_message
from halfhash.bindings._native.runtime import ffi, lib

Pixels = NDArray[np.uint8]

ROW_BYTES: int = lib.HALFHASH_ROW_BYTES
MAX_SIDE: int = lib.HALFHASH_MAX_SIDE
MAX_KEYPOINTS: int = lib.HALFHASH_MAX_KEYPOINTS
# In the order of keypoints/stages.h.
STAGES = ("pyramid", "detect", "select", "describe", "encode")

# By the number of channels, and whether blue comes first.
_FORMATS = {
    (3, False): lib.HALFHASH_FORMAT_RGB,
    (3, True): lib.HALFHASH_FORMAT_BGR,
    (4, False): lib.HALFHASH_FORMAT_RGBA,
    (4, True): lib.HALFHASH_FORMAT_BGRA,
}


class Extraction:
    """One call's arguments and results. It keeps alive the arrays that the C structs point into."""

    def __init__(
        self,
        encoder: Encoder | None,
        pixels: Pixels,
        mask: Pixels | None,
        capacity: int,
        *,
        bgr: bool = False,
    ) -> None:
        self._pixels = with_packed_rows(pixels)
        self._mask = None if mask is None else with_packed_rows(mask)
        self._encoder = encoder
        self._memory = np.empty(lib.halfhash_extract_size(*pixels.shape[1::-1]), np.uint8)
        # Each row is a halfhash_keypoint: x, y, size, angle and strength.
        self._keypoints = np.empty((capacity, 5), np.float32)
        self._codes = np.empty((capacity, encoder.n_bytes if encoder else 0), np.uint8)
        self._rows = np.empty((capacity, ROW_BYTES), np.uint8)
        codes = _pointer(self._codes) if encoder else ffi.NULL
        fields = capacity, _pointer(self._keypoints), codes, _pointer(self._rows)
        self._found = ffi.new("halfhash_keypoints *", fields)
        self._arguments = (
            encoder.handle if encoder else ffi.NULL,
            describe_image(self._pixels, bgr),
            ffi.NULL if self._mask is None else describe_image(self._mask, False),
            self._found,
            _pointer(self._memory),
            len(self._memory),
        )

    def run(self, cpu: int, last_stage: str = STAGES[-1]) -> None:
        status = lib.glue_extract_until(STAGES.index(last_stage), *self._arguments, cpu)
        assert not status, status_message(status)

    def results(self) -> tuple[NDArray[np.float32], Codes, Codes]:
        """The keypoints, codes and rows of the last run."""
        count = self._found.count
        keypoints, codes, rows = self._keypoints[:count], self._codes[:count], self._rows[:count]
        # A view would keep all the unused room alive.
        if 2 * count < len(self._rows):
            return keypoints, codes.copy(), rows.copy()
        return keypoints, codes, rows


def with_packed_rows(pixels: Pixels) -> Pixels:
    """A crop of a larger image is used in place."""
    row = pixels[:1]
    is_usable = row.flags.c_contiguous and pixels.strides[0] >= row.nbytes
    return pixels if is_usable else np.ascontiguousarray(pixels)


def _pointer(array: NDArray[Any]) -> Any:
    return ffi.cast("void *", array.ctypes.data)


def describe_image(pixels: Pixels, bgr: bool) -> Any:
    height, width, *channels = pixels.shape
    layout = _FORMATS[channels[0], bgr] if channels else lib.HALFHASH_FORMAT_GREY
    stride = pixels.strides[0] if height > 1 else 0
    return ffi.new("halfhash_image *", (_pointer(pixels), width, height, stride, layout))
