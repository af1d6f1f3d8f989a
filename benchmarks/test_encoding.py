"""Encoding 10,000 rows on one thread: `pytest benchmarks/test_encoding.py`."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property, partial

import numpy as np
import pytest

import halfhash
from benchmarks import peers
from benchmarks.limits import build_reader
from benchmarks.ratios import Ratio
from halfhash.bindings import Rows, available_kernels
from tests.support import SHARED, oracle
from tests.support.models import half_model, random_rows

pytestmark = pytest.mark.benchmark(max_time=0.4, min_rounds=20, disable_gc=True)

N_ROWS = 10_000
SIFT = SHARED / "data/siftsmall/siftsmall_base.fvecs"
GIST = SHARED / "data/cifar10_gist512.npz"


@cache
def sift():
    if not SIFT.exists():
        return random_rows(np.uint8, N_ROWS, 128)
    return halfhash.data.read(SIFT).astype(np.uint8)


def root_sift():
    """Not whole numbers, so they cannot be narrowed to bytes."""
    return np.sqrt(sift() / sift().sum(axis=1, keepdims=True)).astype(np.float32)


def gist():
    if not GIST.exists():
        return np.random.default_rng(0).random((N_ROWS, 512), np.float32)
    with np.load(GIST) as arrays:
        return arrays["X_train"][:N_ROWS].astype(np.float32)


def embeddings(n_features):
    return np.random.default_rng(0).standard_normal((N_ROWS, n_features), np.float32)


@dataclass
class Case:
    layout: str
    n_bits: int
    source: str
    load: Callable[[], Rows]

    @property
    def name(self):
        return f"{self.layout}, {self.n_bits} bits, {self.source}"

    @cached_property
    def rows(self):
        return np.ascontiguousarray(self.load())

    @cached_property
    def model(self):
        return half_model(self.rows.shape[1], self.n_bits)

    @cached_property
    def codes(self):
        return oracle.encode(self.model._spec, self.rows)


SIFT_SOURCE = "SIFT" if SIFT.exists() else "random"
BYTES = Case("uint8 x 128", 256, SIFT_SOURCE, sift)
FRACTIONS = Case("float32 x 128", 128, f"root of {SIFT_SOURCE}", root_sift)
WHOLE = Case("float32 x 128", 256, f"whole {SIFT_SOURCE}", lambda: sift().astype(np.float32))
WIDE = Case("float32 x 512", 64, "GIST" if GIST.exists() else "random", gist)
EMBEDDINGS = [
    Case(f"float32 x {width}", 256, "random", partial(embeddings, width))
    for width in (384, 512, 768)
]
CASES = BYTES, FRACTIONS, WHOLE, WIDE, *EMBEDDINGS

KERNELS = tuple(available_kernels())
FASTEST = KERNELS[-1]
SINGLY = f"{FASTEST}, one C call a row"
PEERS = tuple(peers.ENCODERS)
READING = ("reading the input",)
TARGETS = {
    (BYTES.name, "avx512", PEERS): 100,
    (BYTES.name, "avx512", READING): 0.5,
    (BYTES.name, "avx2", PEERS): 20,
    (FRACTIONS.name, FASTEST, PEERS): 8,
    (WHOLE.name, FASTEST, PEERS): 25,
    (WIDE.name, FASTEST, PEERS): 4,
    **{(case.name, FASTEST, READING): 1 / 3 for case in EMBEDDINGS},
}
COMPARISONS = [*((kernel, PEERS) for kernel in KERNELS), (FASTEST, READING), (SINGLY, PEERS)]
RATIOS = [
    Ratio(case.name, subject, against, TARGETS.get((case.name, subject, against)))
    for case in CASES
    for subject, against in COMPARISONS
]


# A module-wide parameter runs a case's contenders one after another, under the same load.
@pytest.fixture(
    scope="module", params=CASES, ids=["bytes", "fractions", "whole", "wide", "384", "512", "768"]
)
def case(request):
    return request.param


@pytest.mark.parametrize("kernel", KERNELS)
def test_batch(measure, case, kernel):
    model, rows = case.model._with_kernel(kernel), case.rows
    codes = measure(case.name, kernel, lambda: model.encode(rows, n_jobs=1), N_ROWS)
    assert np.array_equal(codes, case.codes)


def test_one_row_at_a_time(measure, case):
    model, rows = case.model._with_kernel(FASTEST), case.rows
    codes = measure(case.name, SINGLY, lambda: model._encode_singly(rows), N_ROWS)
    assert np.array_equal(codes, case.codes)


@pytest.mark.parametrize("peer", PEERS)
def test_peer(measure, case, peer):
    codes = measure(case.name, peer, peers.ENCODERS[peer](case.rows, case.n_bits), N_ROWS)
    assert codes.shape == case.codes.shape


def test_reading(measure, case):
    rows = case.rows
    read_through = build_reader()
    measure(case.name, *READING, lambda: read_through(rows), N_ROWS)
