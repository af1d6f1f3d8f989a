"""Training 64 bits of rhalf-jsd: `pytest benchmarks/test_training.py`."""

import sys
from functools import cache, partial

import numpy as np
import pytest

import halfhash
from benchmarks import numpy_jsd
from benchmarks.ratios import Ratio
from halfhash.data import load_sample
from tests.support import run, shared

N_BITS = 64
GIST = "data/cifar10_gist512.npz"


@cache
def classes(n_rows):
    with np.load(shared(GIST)) as arrays:
        return (
            arrays["X_train"][:n_rows, ::4].astype(np.float32),
            arrays["y_train"][:n_rows].astype(np.int64),
        )


@cache
def tracks():
    sample = load_sample()
    return sample.descriptors, sample.tracks


# The ratio grows with the rows, so there are two sizes.
CASES = {
    "GIST, 50,000 x 128, 10 classes": partial(classes, 50_000),
    "GIST, 20,000 x 128, 10 classes": partial(classes, 20_000),
    "SIFT tracks, 17,752 x 128": tracks,
}
RATIOS = [Ratio(case, "halfhash", ("NumPy",), 30) for case in CASES]
each_case = pytest.mark.parametrize("case", CASES, ids=["classes", "fewer", "tracks"])

# In a process of its own, so that the peak is this training's, with its imports and its data.
ALL_PAIRS = """
import resource, sys, numpy, halfhash
arrays = numpy.load(sys.argv[1])
model = halfhash.train(arrays["X_train"], arrays["y_train"], "rhalf-jsd", 64, n_jobs=2)
print(model._spec.training["n_candidates"], resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)
"""


def native(case):
    """One thread. The peer has no early stop, so this has none either."""
    model = halfhash.train(*CASES[case](), "rhalf-jsd", N_BITS, n_jobs=1, min_cell_share=0)
    return [tuple(pair) for pair in model._spec.groups[0].pairs.tolist()]


def test_all_pairs_of_cifar(measure, benchmark, capsys):
    command = sys.executable, "-c", ALL_PAIRS, shared(GIST)
    output = measure("GIST, 50,000 x 512", "halfhash, two threads", lambda: run(*command), rounds=1)
    n_tests, peak = map(int, output.split())
    benchmark.extra_info["peak_mb"] = megabytes = peak >> (20 if sys.platform == "darwin" else 10)
    with capsys.disabled():
        print(f"\n{n_tests // 2:,} pairs in both directions: {megabytes} MB at the peak")
    assert n_tests == 2 * 130_816
    assert megabytes < 1000


@each_case
def test_halfhash(measure, case):
    native(case)
    assert len(set(measure(case, "halfhash", lambda: native(case), rounds=5))) == N_BITS


@each_case
def test_numpy(measure, case):
    X, y = CASES[case]()
    # glibc keeps freed memory only after it has seen a large block go. Until then it maps the
    # peer's temporary arrays afresh, and the page faults can add half to the peer's time.
    np.empty(31 << 20, np.uint8)
    chosen = measure(case, "NumPy", lambda: numpy_jsd.select(X, y, N_BITS), rounds=1)
    # Later on, gains tie and the two may part. Without ties in the data, so may the directions.
    assert list(map(set, chosen[:8])) == list(map(set, native(case)[:8]))
