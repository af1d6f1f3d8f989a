import tracemalloc

import cv2
import faiss
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import halfhash
from halfhash.bindings import _search
from tests.support import oracle
from tests.support.models import related_codes

A, B = related_codes(100, 300, 16)


@given(st.integers(0, 80), st.integers(0, 60), st.integers(1, 40), st.integers(1, 9), st.booleans())
def test_every_kernel_matches_the_definitions(kernel, monkeypatch, n_a, n_b, n_bytes, k, mutual):
    monkeypatch.setattr(_search, "_BYTES_PER_CALL", 1)  # so that several threads share the work
    a, b = related_codes(n_a, n_b, n_bytes, seed=k)

    distances, indices = halfhash.knn(a, b, k, n_jobs=3)
    assert (distances.dtype, indices.dtype, indices.shape) == (np.int32, np.int64, (n_a, k))
    found = np.column_stack([np.repeat(range(n_a), k), indices.ravel(), distances.ravel()])
    assert found.tolist() == oracle.knn(a, b, k)

    offsets, distances, indices = halfhash.within(a, b, k * n_bytes - 1, n_jobs=3)
    found = np.column_stack([np.repeat(range(n_a), np.diff(offsets)), indices, distances])
    assert found.tolist() == oracle.within(a, b, k * n_bytes - 1)

    pairs, distances = halfhash.match(
        a, b, ratio=k / 10, mutual=mutual, max_distance=3 * k, return_distances=True, n_jobs=3
    )
    assert np.column_stack([pairs, distances]).tolist() == oracle.match(
        a, b, 100 * k, 3 * k, mutual
    )


@pytest.mark.parametrize("n_bytes", [1, 8, 9, 16, 32])
def test_distances_equal_those_of_faiss_and_opencv(kernel, n_bytes):
    a, b = related_codes(70, 500, n_bytes)
    index = faiss.IndexBinaryFlat(8 * n_bytes)
    index.add(b)
    distances, _ = halfhash.knn(a, b, k=5)
    np.testing.assert_array_equal(distances, index.search(a, 5)[0])
    rows = cv2.BFMatcher(cv2.NORM_HAMMING).knnMatch(a, b, k=5)
    np.testing.assert_array_equal(distances, [[m.distance for m in row] for row in rows])
    np.testing.assert_array_equal(halfhash.within(a, b, 3)[0], index.range_search(a, 4)[0])


def test_the_ratio_test_is_strict():
    b = np.array([[0b1111], [0b1111_1000]], np.uint8)  # at distances 4 and 5 from zero
    assert halfhash.match([[0]], b, ratio=0.8).tolist() == []
    assert halfhash.match([[0]], b, ratio=0.801).tolist() == [[0, 0]]
    assert halfhash.match([[0]], b[:1], ratio=0.001).tolist() == [[0, 0]]
    assert halfhash.match([[0]], b[[0, 0]], ratio=None).tolist() == [[0, 0]]


def test_a_blank_image_gives_no_pairs():
    for a, b in [(None, B), (A, None), (A[:0], B), (None, None)]:
        assert halfhash.match(a, b).shape == (0, 2)


def test_one_code_and_cut_codes_are_taken():
    assert halfhash.knn(A[3], B)[1].tolist() == halfhash.knn(A, B)[1][3:4].tolist()
    assert halfhash.knn(A[:, :5], B[:, :5], 1)[0].ravel().tolist() == [
        distance for _, _, distance in oracle.knn(A[:, :5], B[:, :5], 1)
    ]


def test_within_grows_to_hold_every_pair():
    offsets, distances, _ = halfhash.within(A, B, 10**12)
    assert offsets[-1] == len(A) * len(B)
    assert distances.sum() == oracle.distances(A, B).sum()


def test_each_code_is_searched_back_from_once(monkeypatch):
    searched = []

    def knn(queries, *arguments, **options):
        searched.append(len(queries))
        return halfhash.knn(queries, *arguments, **options)

    monkeypatch.setattr(_search, "knn", knn)
    codes = np.random.default_rng(0).integers(0, 256, (20, 16), np.uint8)
    assert halfhash.match(np.tile(codes, (50, 1)), codes).tolist() == [[i, i] for i in range(20)]
    assert searched == [20]


def test_a_refused_call_counts_no_hits():
    ffi, lib = _search.ffi, _search.lib
    no_codes = ffi.NULL, 1, ffi.NULL, 1, 8
    counts = ffi.new("size_t[]", [7, 7])
    statuses = [
        lib.halfhash_match(*no_codes, ffi.NULL, ffi.NULL, counts, 0),
        lib.halfhash_within(*no_codes, 3, ffi.NULL, 0, counts + 1, 0),
    ]
    assert (statuses, list(counts)) == ([lib.HALFHASH_ERROR_ARGUMENT] * 2, [0, 0])


def test_the_distance_matrix_is_never_held():
    a, b = np.random.default_rng(0).integers(0, 256, (2, 8_000, 8), np.uint8)
    tracemalloc.start()
    halfhash.match(a, b)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2_000_000


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: halfhash.knn(A, B[:, :8]), "16 bytes.*8"),
        (lambda: halfhash.knn(A.astype(np.float32), B), "uint8.*float32"),
        (lambda: halfhash.knn([[256] * 16], B), "uint8"),
        (lambda: halfhash.knn(A[None], B), "shape"),
        (lambda: halfhash.knn(A, B, k=0), "k is 0"),
        (lambda: halfhash.knn(A, B, n_jobs=0), "n_jobs"),
        (lambda: halfhash.within(A, B, -1), "radius is -1"),
        (lambda: halfhash.within(A, B, 2.5), "integer"),
        (lambda: halfhash.match(A, B, ratio=80), "ratio is 80"),
        (lambda: halfhash.match(A, B, ratio=float("nan")), "ratio is nan"),
        (lambda: halfhash.match(A, B, max_distance=-1), "max_distance"),
    ],
)
def test_bad_arguments_are_refused(call, words):
    with pytest.raises((ValueError, TypeError), match=words):
        call()


@pytest.mark.parametrize("k", [1, 2, 3])
def test_ties_go_to_the_lower_index_across_a_long_database(kernel, k):
    rng = np.random.default_rng(0)
    a, b = rng.integers(0, 256, (40, 2), np.uint8), rng.integers(0, 256, (131_073, 2), np.uint8)
    distances = np.bitwise_count(a.view(np.uint16) ^ b.view(np.uint16).T)
    np.testing.assert_array_equal(halfhash.knn(a, b, k)[1], distances.argsort(kind="stable")[:, :k])
