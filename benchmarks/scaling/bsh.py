"""BSH at NUS-WIDE's size, on synthetic data: `python -m benchmarks bsh`."""

import time
from concurrent.futures import ProcessPoolExecutor
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from benchmarks.scaling.methods import peak_megabytes
from halfhash.trainer import BSH

N_ROWS, N_FEATURES, N_TAGS = 270_000, 500, 81
# The chance that a row has each tag.
TAGGINGS = {
    "two a row": 1 / np.arange(2, N_TAGS + 2) / 2,
    "ten a row": np.full(N_TAGS, 10 / N_TAGS),
}
RUNS = [(share, tagging) for tagging in TAGGINGS for share in (0.1, 1)]


class Run(NamedTuple):
    tagging: str
    n_rows: int
    n_sets: int
    seconds: float
    megabytes: int


def synthetic(n_rows: int, tagging: str) -> tuple[NDArray[np.float32], NDArray[np.bool_]]:
    """Noise, plus a random direction for each of a row's tags."""
    rng = np.random.default_rng(0)
    tags = rng.random((n_rows, N_TAGS), np.float32) < TAGGINGS[tagging]
    directions = rng.standard_normal((N_TAGS, N_FEATURES), np.float32) / 4
    X = rng.standard_normal((n_rows, N_FEATURES), np.float32)
    for start in range(0, n_rows, 10_000):
        X[start : start + 10_000] += tags[start : start + 10_000] @ directions
    return X, tags


def measure(share: float, tagging: str) -> Run:
    X, tags = synthetic(int(share * N_ROWS), tagging)
    start = time.perf_counter()
    BSH(n_bits=64).fit(X, tags)
    seconds = time.perf_counter() - start
    n_sets = len(np.unique(np.packbits(tags, axis=1), axis=0))
    return Run(tagging, len(X), n_sets, seconds, peak_megabytes())


def measure_all() -> list[Run]:
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as processes:
        return list(processes.map(measure, *zip(*RUNS, strict=True)))
