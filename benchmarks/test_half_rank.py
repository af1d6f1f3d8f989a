"""Time and memory of 256 bits of half-rank: `pytest benchmarks/test_half_rank.py`."""

import sys

import numpy as np
import pytest

from halfhash.data import load_sample
from tests.support import run

RATIOS = []
N_ROWS = 100_000

# In a process of its own, so that the peak is this training's, with its imports and its data.
TRAIN = """
import resource, sys, numpy, halfhash
arrays = numpy.load(sys.argv[1])
model = halfhash.train(arrays["X"], arrays["y"], "half-rank", 256, n_jobs=int(sys.argv[2]))
print(model.n_bits, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)
"""


@pytest.fixture
def sift_rows(tmp_path):
    """The sample's tracks, and more of them with the cells of SIFT's grid turned and flipped."""
    sample = load_sample()
    grids = sample.descriptors.reshape(-1, 4, 4, 8)
    copies = [np.rot90(side, k, (1, 2)) for side in (grids, grids[:, ::-1]) for k in range(4)]
    tracks = [sample.tracks * len(copies) + k for k in range(len(copies))]
    X, y = np.concatenate(copies).reshape(-1, 128)[:N_ROWS], np.concatenate(tracks)[:N_ROWS]
    assert len(X) == N_ROWS
    np.savez(tmp_path / "rows.npz", X=X, y=y)
    return tmp_path / "rows.npz"


@pytest.mark.parametrize("threads", [1, 2])
def test_256_bits_of_sift(measure, benchmark, capsys, sift_rows, threads):
    command = sys.executable, "-c", TRAIN, sift_rows, str(threads)
    output = measure("SIFT, 100,000 x 128", f"{threads} thread(s)", lambda: run(*command), rounds=1)
    n_bits, peak = map(int, output.split())
    benchmark.extra_info["peak_mb"] = megabytes = peak >> (20 if sys.platform == "darwin" else 10)
    with capsys.disabled():
        print(f"\n{threads} thread(s): {megabytes} MB at the peak")
    assert n_bits == 256
    assert megabytes < 1000
