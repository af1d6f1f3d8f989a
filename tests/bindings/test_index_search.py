"""What an index finds, against a plain scan."""

import numpy as np
import pytest

import halfhash
from halfhash import Index
from halfhash.bindings import available_kernels
from tests.support.indexes import (
    FEW,
    MANY,
    NO_DISTANCE,
    assert_same,
    clustered_codes,
    clustered_rows,
    index_of,
    recall,
    scan,
    scan_within,
    spread_ids,
    trained,
)

sizes = pytest.mark.parametrize("n_rows", [FEW, MANY])
metrics = pytest.mark.parametrize("metric", ["l2", "cosine"])


def true_distances(queries, rows, metric):
    if metric == "l2":
        return np.linalg.norm(queries[:, None] - rows, axis=2)
    lengths = np.outer(np.linalg.norm(queries, axis=1), np.linalg.norm(rows, axis=1))
    return 1 - queries @ rows.T / lengths


@sizes
@pytest.mark.parametrize("n_bytes", [1, 3, 8, 16, 31, 32, 48, 65])
def test_an_exact_search_is_a_scan(kernel, n_bytes, n_rows):
    codes, ids = clustered_codes(n_rows, n_bytes), spread_ids(n_rows)
    index, queries = index_of(codes, ids), clustered_codes(9, n_bytes, seed=1)
    distances, nearest = scan(codes, ids, queries, 70)
    for k in (1, 2, 10, 70):
        found = index.search_codes(queries, k, effort=np.inf)
        assert_same(found, (distances[:, :k], nearest[:, :k]))


@pytest.mark.parametrize("effort", [0.01, 1])
def test_a_small_index_is_exact_at_any_effort(effort):
    codes, queries = clustered_codes(FEW, 512), clustered_codes(9, 512, seed=1)
    found = index_of(codes).search_codes(queries, effort=effort)
    assert_same(found, scan(codes, range(FEW), queries, 10))


def test_more_effort_finds_more_and_every_distance_is_true():
    rng = np.random.default_rng(0)
    codes, queries = (rng.integers(0, 256, (n, 16), np.uint8) for n in (MANY, 60))
    index, true, recalls = index_of(codes), scan(codes, range(MANY), queries, 10)[1], []
    for effort in (0.02, 0.2, 1, 1e4):
        distances, ids = index.search_codes(queries, effort=effort)
        assert np.array_equal(distances, np.bitwise_count(codes[ids] ^ queries[:, None]).sum(2))
        assert (np.diff(distances * MANY + ids) > 0).all()
        recalls.append(recall(ids, true))
    assert recalls == sorted(recalls)
    assert recalls[0] < 0.9, "MANY rows must be enough for cells, or no test reaches them"
    assert recalls[-1] == 1


def test_the_default_effort_finds_nearly_every_nearest_code():
    codes, queries = clustered_codes(MANY, 32), clustered_codes(100, 32, seed=1)
    distances, _ = index_of(codes).search_codes(queries, 1)
    assert np.mean(distances == scan(codes, range(MANY), queries, 1)[0]) > 0.95


def test_a_large_k_is_filled_at_the_least_effort():
    codes = clustered_codes(MANY, 8)
    _, ids = index_of(codes).search_codes(codes[:3], MANY // 2, effort=0.001)
    assert [len(set(row) - {-1}) for row in ids.tolist()] == [MANY // 2] * 3


@pytest.mark.parametrize("n_rows", [0, 1, 9])
def test_with_fewer_rows_than_k_the_rest_are_missing(n_rows):
    codes, queries = clustered_codes(n_rows, 4), clustered_codes(3, 4, seed=1)
    assert_same(index_of(codes).search_codes(queries), scan(codes, range(n_rows), queries, 10))

    index = Index(trained("autoencoder"))
    index.add(clustered_rows(n_rows))
    distances, ids = index.search(clustered_rows(3, seed=1))
    assert (np.sort(ids[:, :n_rows]) == range(n_rows)).all()
    assert (ids[:, n_rows:] == -1).all()
    assert np.array_equal(np.isinf(distances), ids == -1)


def test_100_000_equal_codes():
    codes = np.full((100_000, 8), 0x5A, np.uint8)
    index = index_of(codes, np.arange(len(codes))[::-1])
    queries = codes[:2] ^ np.uint8([[0], [1]])
    for effort in (1, np.inf):
        distances, ids = index.search_codes(queries, effort=effort)
        assert distances.tolist() == [[0] * 10, [8] * 10]
        assert [len(set(row)) for row in ids.tolist()] == [10, 10]
    assert (ids == range(10)).all()
    assert_same(index.within(queries), scan_within(codes, range(len(codes)), queries, 3))


def test_rows_added_in_sorted_order_are_found_as_well_as_any():
    codes, queries = clustered_codes(3 * MANY, 16), clustered_codes(100, 16, seed=1)
    codes, index = codes[np.lexsort(codes.T)], Index(n_bytes=16)
    for part in np.array_split(codes, 100):
        index.add_codes(part)
    expected = scan(codes, range(len(codes)), queries, 1)
    assert_same(index.search_codes(queries, 1, effort=np.inf), expected)
    assert np.mean(index.search_codes(queries, 1)[0] == expected[0]) > 0.9


@sizes
@pytest.mark.parametrize("n_allowed", [0, 1, 10, 250])
def test_a_filter_finds_only_its_ids(n_rows, n_allowed):
    codes, ids = clustered_codes(n_rows, 8), spread_ids(n_rows)
    index, queries = index_of(codes, ids), clustered_codes(9, 8, seed=1)
    # With repeats, and ids that are not there.
    allowed = [*ids[:n_allowed], *ids[: n_allowed // 2], 5, 6]
    expected = scan(codes[:n_allowed], ids[:n_allowed], queries, 10)
    for searched in (index, Index.from_bytes(index.to_bytes())):
        assert_same(searched.search_codes(queries, allowed=allowed, effort=np.inf), expected)
        _, found = searched.search_codes(queries, allowed=allowed)
        assert np.array_equal(found == -1, expected[1] == -1)
        assert np.isin(found, [-1, *ids[:n_allowed]]).all()


def test_an_empty_filter_allows_nothing():
    codes = clustered_codes(FEW, 8)
    distances, ids = index_of(codes).search_codes(codes[:2], allowed=[])
    assert (ids == -1).all()
    assert (distances == NO_DISTANCE).all()


@pytest.mark.slow
def test_a_filter_that_allows_10_rows_of_a_million_finds_all_10():
    rng = np.random.default_rng(0)
    codes = rng.integers(0, 256, (1_000_000, 8), np.uint8)
    allowed = rng.choice(len(codes), 10, replace=False)
    found = index_of(codes).search_codes(codes[:5], allowed=allowed)
    assert_same(found, scan(codes[allowed], allowed, codes[:5], 10))


@sizes
def test_a_model_without_a_decoder_gives_hamming_distances_of_its_codes(n_rows):
    model, rows, queries = trained("itq"), clustered_rows(n_rows), clustered_rows(9, seed=1)
    index = Index(model)
    index.add(rows)
    expected = scan(model.encode(rows), range(n_rows), model.encode(queries), 10)
    assert_same(index.search(queries, effort=np.inf), expected)


@sizes
@metrics
def test_a_decoder_estimates_the_metric_and_ranks_better_than_hamming_distance(n_rows, metric):
    model, rows = trained("autoencoder", 48), clustered_rows(n_rows)
    index, queries = Index(model, metric), clustered_rows(60, seed=1)
    index.add(rows)
    true = true_distances(queries, rows, metric)

    distances, ids = index.search(queries, n_rows, effort=np.inf)
    assert distances.dtype == np.float32
    assert (np.diff(distances) >= 0).all()
    assert (np.sort(ids) == range(n_rows)).all()
    assert np.median(abs(distances / np.take_along_axis(true, ids, 1) - 1)) < 0.1

    nearest = np.argsort(true)[:, :10]
    by_hamming = halfhash.knn(model.encode(queries), model.encode(rows), 10)[1]
    assert recall(index.search(queries)[1], nearest) > recall(by_hamming, nearest)


def test_cosine_distance_ignores_the_lengths_of_rows_and_queries():
    rows, queries = clustered_rows(FEW), clustered_rows(9, seed=1)
    plain, scaled = (Index(trained("autoencoder"), "cosine") for _ in range(2))
    plain.add(rows)
    scaled.add(rows * np.float32(2) ** (np.arange(FEW) % 3 - 1)[:, None])
    assert_same(scaled.search(queries / 2), plain.search(queries))


@metrics
def test_equal_rows_tie_to_the_lower_id_with_a_decoder(metric):
    index, rows = Index(trained("autoencoder"), metric), clustered_rows(2)
    index.add(np.tile(rows[0], (50, 1)), np.arange(50)[::-1] - 70)
    assert index.search(rows[1:], 5)[1].tolist() == [[-70, -69, -68, -67, -66]]


@sizes
def test_a_filter_keeps_the_decoders_order(n_rows):
    index, queries = Index(trained("autoencoder")), clustered_rows(5, seed=1)
    index.add(clustered_rows(n_rows))
    every = index.search(queries, n_rows, effort=np.inf)
    is_allowed = every[1] % (n_rows // 10) == 0
    found = index.search(queries, allowed=range(0, n_rows, n_rows // 10))
    assert_same(found, [array[is_allowed].reshape(5, 10) for array in every])


@pytest.mark.parametrize("n_bytes", [1, 2, 3, 4, 7, 8, 9, 16, 32, 65])
def test_within_is_a_scan_at_any_radius_and_after_any_change(n_bytes):
    n_rows = MANY if n_bytes in (3, 8, 32) else 2_000
    codes, ids = clustered_codes(n_rows, n_bytes), spread_ids(n_rows)
    queries, is_there = clustered_codes(6, n_bytes, seed=1), np.arange(n_rows) >= 200
    index = index_of(codes[is_there], ids[is_there])

    def check(index, radii):
        for radius in radii:
            expected = scan_within(codes[is_there], ids[is_there], queries, radius)
            assert_same(index.within(queries, radius), expected)

    check(index, [0, 1, 2, 5, 8, 13, 8 * n_bytes, 10**12, 3])
    index.add_codes(codes[:200], ids[:200])
    is_there[:] = True
    check(index, [3])
    index.remove(ids[::3])
    is_there[::3] = False
    check(index, [3])
    codes[1:18:3] = queries
    index.add_codes(queries, ids[1:18:3])
    check(index, [3, 0, 6])
    check(Index.from_bytes(index.to_bytes()), [3, 1, 7])


@pytest.mark.parametrize("radius", range(9))
def test_within_finds_a_code_wherever_its_bits_differ(radius):
    rng = np.random.default_rng(radius)
    codes = rng.integers(0, 256, (MANY, 8), np.uint8)
    flips = rng.permuted(np.tile(np.arange(64) < radius, (500, 1)), axis=1)
    queries = codes[:500] ^ np.packbits(flips, axis=1)
    assert_same(index_of(codes).within(queries, radius), halfhash.within(queries, codes, radius))


@pytest.mark.parametrize(
    ("method", "metric"), [("rhalf", "l2"), ("autoencoder", "l2"), ("autoencoder", "cosine")]
)
def test_every_kernel_gives_the_same_results_and_the_same_file(monkeypatch, method, metric):
    blob, rows = trained(method, 72).to_bytes(), clustered_rows(MANY)
    queries, outcomes = clustered_rows(40, seed=1), []
    for kernel in available_kernels():
        monkeypatch.setenv("HALFHASH_KERNEL", kernel)
        index = Index(halfhash.Model.from_bytes(blob), metric)
        index.add(rows)
        results = [array for e in (0.1, 1, np.inf) for array in index.search(queries, effort=e)]
        outcomes.append([*results, np.frombuffer(index.to_bytes(), np.uint8)])
    for outcome in outcomes[1:]:
        assert_same(outcome, outcomes[0])


@pytest.mark.parametrize("method", ["itq", "autoencoder"])
def test_a_querys_answer_does_not_depend_on_its_batch_or_the_threads(method):
    index, queries = Index(trained(method)), clustered_rows(700, seed=1)
    index.add(clustered_rows(MANY))
    distances, ids = index.search(queries, effort=0.3, n_jobs=1)
    assert_same(index.search(queries, effort=0.3, n_jobs=3), (distances, ids))
    for q in range(0, 700, 29):
        assert_same(index.search(queries[[q]], effort=0.3), (distances[[q]], ids[[q]]))
