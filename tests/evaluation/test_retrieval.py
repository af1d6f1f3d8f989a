import dataclasses
import json
import tracemalloc

import numpy as np
import pytest
from scipy import sparse
from sklearn.metrics import average_precision_score, precision_score, recall_score

from halfhash.evaluation import retrieval
from halfhash.evaluation._scores.retrieval import score_codes
from tests.support.models import half_model


def pack(bits):
    return np.packbits(np.array(bits, np.uint8), axis=1, bitorder="little")


def clustered(n_bits, n_database=120, n_queries=40):
    """Bits and classes of a database and of queries. Rows lie a few flips from their class's."""
    rng = np.random.default_rng(n_bits)
    classes = rng.integers(4, size=n_database + n_queries)
    flips = rng.random((len(classes), n_bits)) < min(0.3, 2 / n_bits)
    bits = (rng.random((4, n_bits)) < 0.5)[classes] ^ flips
    classes[::5] = rng.integers(4, size=len(classes[::5]))
    return bits[:n_database], bits[n_database:], classes[:n_database], classes[n_database:]


def score(database_labels, query_labels):
    """Four rows at distances 0, 1, 2 and 3 from each query."""
    queries = np.zeros((np.shape(query_labels)[0], 1), np.uint8)
    database = np.array([[0], [1], [3], [7]], np.uint8)
    return score_codes(
        database, queries, 3, database_labels=database_labels, query_labels=query_labels
    )


@pytest.mark.parametrize("n_bits", [1, 7, 9, 64, 65, 255, 256, 300])
def test_scores_match_scikit_learn_and_their_definitions(n_bits):
    database, queries, y, y_query = clustered(n_bits)
    queries[0] = ~database[0]
    distances = (queries[:, None] != database).sum(axis=2)
    relevant = y_query[:, None] == y
    untied = distances * len(database) + np.arange(len(database))
    got = score_codes(
        pack(database), pack(queries), n_bits, database_labels=y, query_labels=y_query
    )

    each = [average_precision_score(r, -d) for r, d in zip(relevant, untied, strict=True)]
    assert got.mean_average_precision == pytest.approx(np.mean(each))
    ranked = np.take_along_axis(relevant, untied.argsort(axis=1), axis=1)
    recall_at = {k: np.mean(ranked[:, :k].sum(1) / ranked.sum(1)) for k in (1, 10, 100, 1000)}
    assert got.recall_at == pytest.approx(recall_at)
    for radius in {0, 1, n_bits // 2, n_bits - 1, n_bits}:
        found = distances <= radius
        pair = relevant.ravel(), found.ravel()
        precision = precision_score(*pair, zero_division=0)
        assert got.precision_by_radius[radius] == pytest.approx(precision)
        assert got.recall_by_radius[radius] == pytest.approx(recall_score(*pair))
        assert got.answered_by_radius[radius] == pytest.approx(found.any(axis=1).mean())
    near = [relevant[distances <= r].mean() for r in range(min(3, n_bits) + 1)]
    assert got.radius3_precision == pytest.approx(np.mean(near))
    assert got.radius3_answered == pytest.approx(np.mean(distances.min(axis=1) <= 3))


@pytest.mark.parametrize(("neighbor", "expected"), [(0, 1), (1, 1 / 2), (4, 1 / 5)])
def test_equal_distances_go_to_the_lower_index(neighbor, expected):
    codes = np.zeros((5, 1), np.uint8)
    got = score_codes(codes, codes[:1], 8, neighbors=[[neighbor]])
    assert got.mean_average_precision == pytest.approx(expected)


def test_the_radius_3_measure_leaves_out_radii_that_retrieve_nothing():
    database = np.array([[0b11], [0b111]], np.uint8)
    queries = np.array([[0], [0b11110000]], np.uint8)
    got = score_codes(database, queries, 8, neighbors=[[0], [0]])
    assert got.precision_by_radius[:4] == (0, 0, 1, 0.5)
    assert (got.radius3_precision, got.radius3_answered) == (0.75, 0.5)
    got = score_codes(database, queries[1:], 8, neighbors=[[0]])
    assert (got.radius3_precision, got.radius3_answered) == (0, 0)


@pytest.mark.parametrize(
    "form",
    [
        lambda y: np.array(["a", "bb", "c", "d"])[y],
        lambda y: y[:, None],
        lambda y: (y * 1000.0).tolist(),
        lambda y: np.eye(4)[y],
        lambda y: sparse.csr_matrix(np.eye(4, dtype=bool)[y]),
    ],
    ids=["strings", "column", "whole floats", "dense tags", "sparse tags"],
)
def test_every_form_of_label_scores_as_its_neighbor_lists(form):
    database, queries, y, y_query = clustered(16)
    codes = pack(database), pack(queries), 16
    expected = score_codes(*codes, neighbors=[np.flatnonzero(y == c) for c in y_query])
    assert score_codes(*codes, database_labels=form(y), query_labels=form(y_query)) == expected


def test_any_shared_tag_makes_a_row_relevant():
    got = score([[0, 0, 1], [1, 1, 0], [0, 0, 0], [0, 1, 1]], [[1, 1, 0]])
    assert got.mean_average_precision == pytest.approx((1 / 2 + 2 / 4) / 2)


@pytest.mark.parametrize(("blank", "a", "b"), [(-1, 0, 1), (np.nan, 0, 1), (None, "a", "b")])
def test_an_unlabelled_row_is_never_relevant(blank, a, b):
    got = score([blank, a, blank, a], [a, blank, b])
    assert got.mean_average_precision == pytest.approx(1 / 2)
    assert (got.n_queries, got.n_skipped) == (1, 2)


def test_minus_one_and_one_are_two_classes():
    assert score([1, 1, -1, 1], [-1]).mean_average_precision == pytest.approx(1 / 3)


def test_classes_are_matched_by_value_when_queries_lack_some():
    assert score(["a", "b", "c", "d"], ["d"]).mean_average_precision == pytest.approx(1 / 4)


def test_neighbor_lists_may_be_padded_repeated_or_empty():
    codes = np.array([[0], [1], [3]], np.uint8), np.zeros((2, 1), np.uint8), 2
    got = score_codes(*codes, neighbors=np.array([[1, 1, -1], [-1, -1, -1]]), k=2)
    assert got == score_codes(*codes, neighbors=[[1], []], k=[2])
    assert (got.mean_average_precision, got.recall_at, got.n_skipped) == (0.5, {2: 1}, 1)


def test_only_the_first_bits_of_a_code_count():
    database, queries, y, y_query = clustered(24)
    labels = {"database_labels": y, "query_labels": y_query}
    expected = score_codes(pack(database[:, :11]), pack(queries[:, :11]), 11, **labels)
    assert score_codes(pack(database), pack(queries), 11, **labels) == expected


def test_threads_change_nothing_and_no_distance_matrix_is_held():
    database, queries, y, y_query = clustered(16, 20_000, 400)
    codes, labels = (pack(database), pack(queries), 16), {"query_labels": y_query}
    expected = score_codes(*codes, database_labels=y, **labels, n_jobs=1)
    tracemalloc.start()
    got = score_codes(*codes, database_labels=y, **labels, n_jobs=3)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert got == expected
    assert peak < len(database) * len(queries) / 2


def test_a_model_is_scored_by_its_own_codes():
    rng = np.random.default_rng(0)
    model, rows, y = half_model(20, 13), rng.random((90, 20)), rng.integers(3, size=90)
    labels = {"database_labels": y[:70], "query_labels": y[70:]}
    got = retrieval(model, rows[:70], rows[70:], **labels)
    assert got == score_codes(model.encode(rows[:70]), model.encode(rows[70:]), 13, **labels)
    assert json.loads(json.dumps(dataclasses.asdict(got), allow_nan=False))["n_database"] == 70


def test_a_fault_in_the_rows_says_which_rows():
    with pytest.raises(ValueError, match="In the queries"):
        retrieval(half_model(20, 8), np.ones((3, 20)), np.ones((1, 19)), neighbors=[[0]])
    with pytest.raises(ValueError, match="no rows in the database"):
        retrieval(half_model(20, 8), np.ones((0, 20)), np.ones((1, 20)), neighbors=[[]])
    with pytest.raises(TypeError, match="Expected a Model, not str"):
        retrieval("model.hhm", np.ones((3, 20)), np.ones((1, 20)), neighbors=[[0]])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "either neighbors, or both"),
        ({"database_labels": [0, 1, 2]}, "either neighbors, or both"),
        ({"query_labels": [0, 1], "neighbors": [[0], [1]]}, "either neighbors, or both"),
        ({"database_labels": [0, 1], "query_labels": [0, 1, 2]}, "database_labels.* 3 rows"),
        ({"database_labels": [0, 1, 2], "query_labels": [0]}, "query_labels.* 2 rows"),
        ({"database_labels": np.eye(3), "query_labels": [0, 1]}, "3 tags .* classes"),
        ({"database_labels": np.eye(3), "query_labels": np.eye(2)}, "3 tags .* 2 tags"),
        ({"database_labels": [0, 0.5, 1], "query_labels": [0, 1]}, "0.5"),
        ({"database_labels": [0, 1, 2], "query_labels": [3, 4]}, "No query has a relevant row"),
        ({"neighbors": [[0]]}, "neighbors has 1 .* 2"),
        ({"neighbors": [[0], [3]]}, "query 1 .* from 0 to 2"),
        ({"neighbors": [[-2], [0]]}, "query 0 .* from 0 to 2"),
        ({"neighbors": [[0.5], [1]]}, "query 0 .* from 0 to 2"),
        ({"neighbors": np.eye(2, 3, dtype=bool)}, "query 0 .* from 0 to 2"),
        ({"neighbors": [[0], [1]], "k": 0}, "k is 0"),
    ],
)
def test_bad_relevance_is_refused_with_its_cause(options, message):
    with pytest.raises(ValueError, match=message):
        score_codes(np.zeros((3, 1), np.uint8), np.zeros((2, 1), np.uint8), 8, **options)
