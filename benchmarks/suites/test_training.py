"""Training time: `rhalf-jsd` beside NumPy, and two large jobs with their peak memory."""

import subprocess
import sys
from functools import cache, partial

import numpy as np
import pytest

import halfhash
from benchmarks.common.datasets import cifar10_gist
from benchmarks.suites import numpy_jsd
from halfhash.data import load_sample

N_BITS = 64


@cache
def classes(n_rows, data):
    cifar = cifar10_gist(data)
    return cifar.X[:n_rows, ::4].copy(), cifar.y[:n_rows].astype(np.int64)


@cache
def tracks(_):
    sample = load_sample()
    return sample.descriptors, sample.tracks


# The ratio grows with the rows, so there are two sizes.
CASES = {
    "GIST, 50,000 x 128, 10 classes": partial(classes, 50_000),
    "GIST, 20,000 x 128, 10 classes": partial(classes, 20_000),
    "SIFT tracks, 17,752 x 128": tracks,
}
each_case = pytest.mark.parametrize("case", CASES, ids=["classes", "fewer", "tracks"])

# This runs in a process of its own, so that the peak is that of one training, imports and data.
TRAIN = """
import resource, sys, numpy, halfhash
path, method, n_bits = sys.argv[1:]
arrays = numpy.load(path)
model = halfhash.train(arrays["X_train"], arrays["y_train"], method, int(n_bits), n_jobs=2)
print(model._spec.training.get("n_candidates"), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)
"""


def native(case, data):
    """One thread. The peer has no early stop, so this has none either."""
    model = halfhash.train(*CASES[case](data), "rhalf-jsd", N_BITS, n_jobs=1, min_cell_share=0)
    return [tuple(pair) for pair in model._spec.groups[0].pairs.tolist()]


@pytest.fixture
def train_alone(measure, benchmark):
    """Time one training and record its peak memory. Returns how many candidates it had."""

    def run(case, job, *arguments):
        command = sys.executable, "-c", TRAIN, *map(str, arguments)
        output = measure(case, job, lambda: subprocess.check_output(command, text=True), rounds=1)
        n_candidates, peak = output.split()
        benchmark.extra_info["peak_mb"] = int(peak) >> (20 if sys.platform == "darwin" else 10)
        return n_candidates

    return run


def test_all_pairs_of_cifar(train_alone, data):
    job, path = "`rhalf-jsd`, 64 bits, all pairs", data / "cifar10_gist512.npz"
    assert train_alone("GIST, 50,000 x 512", job, path, "rhalf-jsd", 64) == str(512 * 511)


def test_256_bits_of_sift(train_alone, tmp_path):
    """The rows are the sample's tracks, with copies whose SIFT grid is turned and flipped."""
    sample, path, n_rows = load_sample(), tmp_path / "rows.npz", 100_000
    grids = sample.descriptors.reshape(-1, 4, 4, 8)
    copies = [np.rot90(side, k, (1, 2)) for side in (grids, grids[:, ::-1]) for k in range(4)]
    labels = [sample.tracks * len(copies) + k for k in range(len(copies))]
    X, y = np.concatenate(copies).reshape(-1, 128)[:n_rows], np.concatenate(labels)[:n_rows]
    assert len(X) == n_rows
    np.savez(path, X_train=X, y_train=y)
    train_alone("SIFT, 100,000 x 128", "`half-rank`, 256 bits", path, "half-rank", 256)


@each_case
def test_halfhash(measure, case, data):
    native(case, data)
    assert len(set(measure(case, "halfhash", lambda: native(case, data), rounds=5))) == N_BITS


@each_case
def test_numpy(measure, case, data):
    X, y = CASES[case](data)
    # glibc keeps freed memory only after it has seen a large block go. Until then it maps the
    # peer's temporary arrays afresh, and the page faults can add half to the peer's time.
    np.empty(31 << 20, np.uint8)
    chosen = measure(case, "NumPy", lambda: numpy_jsd.select(X, y, N_BITS), rounds=1)
    # Later gains tie, so only the first bits must agree. `a > b` and `b > a` may tie too.
    assert list(map(set, chosen[:8])) == list(map(set, native(case, data)[:8]))
