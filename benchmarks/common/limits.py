"""The least time that the hardware allows for some work."""

import os
import subprocess
from collections.abc import Callable
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from cffi import FFI
from numpy.typing import NDArray

# By "KERNEL WORK": the instruction, and its products or bits a second.
Peaks = dict[str, tuple[str, float]]


class Limit(NamedTuple):
    seconds: float
    cause: str


def _compile(output: Path, *flags: str) -> Path:
    compiler, source = os.environ.get("CC", "cc").split(), Path(__file__).with_name("peak.c")
    subprocess.run([*compiler, *flags, "-Wall", "-Werror", source, "-o", output], check=True)
    return output


@cache
def build_reader() -> Callable[[NDArray[Any]], int]:
    """Compile a function that reads a contiguous array once, at the CPU's full vector width."""
    ffi = FFI()
    ffi.cdef("uint64_t read_through(const uint8_t *bytes, size_t size);")
    with TemporaryDirectory() as folder:
        library = ffi.dlopen(str(_compile(Path(folder, "peak.so"), "-O3", "-shared", "-fPIC")))
    return lambda array: library.read_through(ffi.from_buffer("uint8_t[]", array), array.nbytes)


def measure_peaks() -> Peaks:
    with TemporaryDirectory() as folder:
        program = _compile(Path(folder, "peak"), "-O2")
        lines = "".join(subprocess.check_output([program], text=True) for _ in range(20))
    # The best rate of each comes last.
    probes = sorted(map(str.split, lines.splitlines()), key=lambda probe: float(probe[-1]))
    return {f"{kernel} {work}": (name, float(rate)) for kernel, work, name, rate in probes}


def compute_limits(peaks: Peaks, kernel: str, work: str, amount: int) -> list[Limit]:
    """The time for `amount` of work at the peak rate, or nothing if peak.c has no such rate."""
    if f"{kernel} {work}" not in peaks:
        return []
    instruction, rate = peaks[f"{kernel} {work}"]
    return [Limit(amount / rate, f"`{instruction}`")]
