"""Time and memory of each method on CIFAR-10 GIST, for `make bench`."""

import resource
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import halfhash
from benchmarks.common.datasets import cifar10_gist
from halfhash.trainer import METHODS


def peak_megabytes() -> int:
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak >> (20 if sys.platform == "darwin" else 10)


def _cost(method: str, folder: Path) -> tuple[float, int]:
    data = cifar10_gist(folder)
    start = time.perf_counter()
    halfhash.train(data.X, data.y, method, n_bits=64)
    return time.perf_counter() - start, peak_megabytes()


def measure_all(data: Path) -> dict[str, tuple[float, int]]:
    """Each method's seconds of training, and the peak megabytes of a process of its own."""
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as processes:
        return {method: processes.submit(_cost, method, data).result() for method in METHODS}
