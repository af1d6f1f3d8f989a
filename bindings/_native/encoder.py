"""The handle of an encoder in the C runtime, and the array types that it takes."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from halfhash.bindings._native.files import check_file
from halfhash.bindings._native.runtime import ffi, lib
from halfhash.bindings._native.shortcut import Shortcut

Rows = NDArray[Any]
Codes = NDArray[np.uint8]

RUNTIME_TYPES = tuple(np.dtype(name) for name in ("uint8", "int8", "int16", "float32"))
# The input of one native call is limited, so that Ctrl-C works and threads get even loads.
BLOCK_BYTES = 8 << 20
# The numbers that glue.h gives the types.
_TYPE_NUMBERS = {dtype: number for number, dtype in enumerate(RUNTIME_TYPES)}
BYTES = ffi.typeof("uint8_t[]")


def status_message(status: int) -> str:
    return str(ffi.string(lib.halfhash_strerror(status)).decode())


def check_status(status: int) -> None:
    """For a call whose arguments Python has checked."""
    assert not status, status_message(status)


def _address(pointer: Any) -> int:
    return int(ffi.cast("uintptr_t", pointer))


def row_arguments(rows: Rows) -> tuple[int, Any, int, int]:
    """The type, pointer, row count and stride of a result of `as_rows`."""
    number, n_rows = _TYPE_NUMBERS[rows.dtype], len(rows) if rows.ndim == 2 else 1
    if rows.flags.c_contiguous:
        return number, ffi.from_buffer(BYTES, rows), n_rows, rows.shape[-1] * rows.itemsize
    return number, ffi.cast("void *", rows.ctypes.data), n_rows, rows.strides[0]


def sampled_magnitude(rows: Rows) -> float:
    """The largest magnitude in a few of the rows."""
    return float(lib.glue_magnitude(*row_arguments(rows), rows.shape[-1]))


class Encoder:
    """Opens a model's bytes, and keeps alive the memory that the C encoder points into."""

    def __init__(self, blob: bytes, cpu: int) -> None:
        self._blob = ffi.from_buffer(blob)
        self.model = model = ffi.new("halfhash_model *")
        check_file(lib.halfhash_model_open(model, self._blob, len(blob)), "model")

        size = lib.halfhash_encoder_size(model, cpu)
        self._memory = ffi.new(BYTES, size)
        handle = ffi.new("halfhash_encoder **")
        check_status(lib.halfhash_encoder_init(handle, self._memory, size, model, cpu))
        self.handle = handle[0]

        self.n_features: int = lib.halfhash_model_features(model)
        self.n_bits: int = lib.halfhash_model_bits(model)
        self.n_bytes: int = lib.halfhash_model_bytes(model)
        self.fingerprint: int = lib.halfhash_model_fingerprint(model)
        self.has_decoder = bool(lib.glue_has_decoder(model))
        self.kernel: str = ffi.string(lib.halfhash_encoder_kernel(self.handle)).decode()
        call = _address(ffi.addressof(lib, "glue_encode"))
        sizes = self.n_features, self.n_bytes, BLOCK_BYTES
        self.try_fast_encode = Shortcut(call, _address(self.handle), *sizes).encode

    def encode(self, rows: Rows, codes: Codes) -> bool:
        """Fill `codes` from a result of `as_rows`. Return False if a value is not finite."""
        status = lib.glue_encode(self.handle, *row_arguments(rows), ffi.from_buffer(BYTES, codes))
        assert status in (0, lib.HALFHASH_ERROR_NOT_FINITE), status_message(status)
        return not status

    def encode_singly(self, rows: Rows, codes: Codes) -> None:
        """As `encode`, with one C call per row and no check for NaN."""
        target = ffi.from_buffer(BYTES, codes)
        status = lib.glue_encode_singly(self.handle, *row_arguments(rows), target, self.n_bytes)
        check_status(status)
