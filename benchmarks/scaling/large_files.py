"""Time and private memory of `halfhash encode`, on one and ten million SIFT rows in each format.

    python -m benchmarks streaming

Private memory is the peak of RssAnon plus RssShmem in /proc/PID/status, read every millisecond,
so this needs Linux. It leaves out the mapped pages of the input, which the kernel can drop at any
time. The rows are the bundled sample, repeated. Each input is written to the temporary folder
just before its runs, and takes up to 1.7 GB there with its codes. Times are the least of three
calls of `write_codes`, which does the command's work, so they leave out Python's start-up.
"""

import os
import re
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from timeit import repeat
from typing import Any, NamedTuple

import h5py
import numpy as np
from numpy.lib.format import write_array_header_1_0
from numpy.typing import NDArray

import halfhash
from benchmarks.common.limits import build_reader
from halfhash.data import load_sample

MODEL = "sift-256"
SIZES = (1_000_000, 10_000_000)
FORMATS = (".npy", ".bvecs", ".hdf5")
_RUNS = 3


class Run(NamedTuple):
    suffix: str
    n_rows: int
    seconds: float
    megabytes: float
    copy_seconds: float


def _repeated(rows: NDArray[Any], n_rows: int) -> Iterator[tuple[int, NDArray[Any]]]:
    for start in range(0, n_rows, len(rows)):
        yield start, rows[: n_rows - start]


def write_input(path: Path, rows: NDArray[Any], n_rows: int) -> None:
    shape = (n_rows, rows.shape[1])
    if path.suffix == ".hdf5":
        with h5py.File(path, "w") as container:
            table = container.create_dataset("train", shape, rows.dtype)
            for start, block in _repeated(rows, n_rows):
                table[start : start + len(block)] = block
        return
    with path.open("wb") as file:
        if path.suffix == ".npy":
            header = {"descr": rows.dtype.str, "fortran_order": False, "shape": shape}
            write_array_header_1_0(file, header)
        else:
            length = np.full((len(rows), 1), rows.shape[1], "<i4")
            rows = np.hstack([length.view(np.uint8), rows.view(np.uint8)])
        for _, block in _repeated(rows, n_rows):
            file.write(block.data)


def private_megabytes(source: Path, output: Path) -> float:
    command = [sys.executable, "-m", "halfhash", "encode", MODEL, str(source), "-o", str(output)]
    peak = 0
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            status = Path(f"/proc/{process.pid}/status").read_text()
            peak = max(peak, sum(map(int, re.findall(r"Rss(?:Anon|Shmem):\s*(\d+)", status))))
            time.sleep(0.001)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    return peak / 1024


def copy(source: Path, output: Path, n_bytes: int) -> None:
    """The I/O alone: read all the input, then write and flush the codes' size."""
    build_reader()(np.memmap(source, mode="r"))
    block = bytes(1 << 20)
    with output.open("wb") as file:
        for start in range(0, n_bytes, len(block)):
            file.write(block[: n_bytes - start])
        file.flush()
        os.fsync(file.fileno())


def _least(work: Callable[[], object], output: Path) -> float:
    return min(repeat(work, lambda: output.unlink(missing_ok=True), repeat=_RUNS, number=1))


def measure(suffix: str, n_rows: int) -> Run:
    sample, model = load_sample().descriptors, halfhash.load(MODEL)
    with TemporaryDirectory() as folder:
        source, output = Path(folder, f"rows{suffix}"), Path(folder, "codes.npy")
        write_input(source, sample, n_rows)
        os.sync()  # Or the input would be written back during the timing.
        seconds = _least(lambda: halfhash.data.write_codes(model, source, output), output)
        build_reader()  # So that compiling it is not timed.
        copy_seconds = _least(lambda: copy(source, output, n_rows * model.n_bits // 8), output)
        output.unlink()
        megabytes = private_megabytes(source, output)
        codes = np.load(output, mmap_mode="r")
        for start, expected in _repeated(model.encode(sample), n_rows):
            if not np.array_equal(codes[start : start + len(expected)], expected):
                raise RuntimeError(f"{source.name} gave wrong codes from row {start:,} on.")
    return Run(suffix, n_rows, seconds, megabytes, copy_seconds)


def measure_all() -> list[Run]:
    return [measure(suffix, n_rows) for suffix in FORMATS for n_rows in SIZES]
