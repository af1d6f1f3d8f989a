"""The time of reading an input, which no encoder can beat."""

from typing import Any

from numpy.typing import NDArray

from halfhash.bindings._native.kernels import CPU_FEATURES
from halfhash.bindings._native.runtime import ffi, lib


def read_through(array: NDArray[Any]) -> None:
    """Read a contiguous array once, at the CPU's full vector width."""
    lib.probe_read(ffi.from_buffer("uint8_t[]", array), array.nbytes, CPU_FEATURES)
