"""Finding the nearest codes, on one thread."""

from functools import cached_property

import cv2
import faiss
import numpy as np
import pytest

import halfhash
from benchmarks.common.limits import build_reader
from benchmarks.suites.cases import FAISS, KERNELS, MILLION, OPENCV, READING, SEARCHES, Search
from halfhash.data import load_sample

pytestmark = pytest.mark.benchmark(max_time=0.4, min_rounds=7, disable_gc=True)


class Case(Search):
    @cached_property
    def codes(self):
        """Queries and database: codes of real SIFT where the sample has enough, else random."""
        rng, count = np.random.default_rng(0), self.n_queries + self.n_database
        sift = load_sample().descriptors
        if count <= len(sift):
            model = halfhash.train(sift, method="rhalf", n_bits=self.n_bits)
            codes = model.encode(rng.permutation(sift)[:count])
        else:
            codes = rng.integers(0, 256, (count, self.n_bits // 8), np.uint8)
        return codes[: self.n_queries], codes[self.n_queries :]

    @cached_property
    def index(self):
        index = faiss.IndexBinaryFlat(self.n_bits)
        index.add(self.codes[1])
        return index

    def time(self, measure, contender, work):
        return measure(self.name, contender, work, self.n_queries * self.n_database)


@pytest.fixture(scope="module", params=SEARCHES, ids=["128", "256", "hundred", "million"])
def case(request):
    return Case(**vars(request.param))


@pytest.mark.parametrize("kernel", KERNELS)
def test_knn(measure, case, kernel, monkeypatch):
    monkeypatch.setenv("HALFHASH_KERNEL", kernel)
    queries, database = case.codes
    distances, _ = case.time(
        measure, kernel, lambda: halfhash.knn(queries, database, case.k, n_jobs=1)
    )
    assert np.array_equal(distances, case.index.search(queries, case.k)[0])


@pytest.mark.parametrize("peer", FAISS)
def test_faiss(measure, case, peer):
    index, queries = case.index, case.codes[0]
    index.use_heap = peer == FAISS[0]
    distances, _ = case.time(measure, peer, lambda: index.search(queries, case.k))
    assert distances.shape == (len(queries), case.k)


def test_opencv(measure, case):
    if case.name == MILLION.name:
        pytest.skip("BFMatcher takes fewer than 262,144 codes")
    cv2.setNumThreads(1)
    matcher, (queries, database) = cv2.BFMatcher(cv2.NORM_HAMMING), case.codes
    rows = case.time(measure, OPENCV, lambda: matcher.knnMatch(queries, database, k=case.k))
    assert len(rows) == len(queries)


def test_reading(measure, case):
    database = case.codes[1]
    read_through = build_reader()
    case.time(measure, READING, lambda: read_through(database))
