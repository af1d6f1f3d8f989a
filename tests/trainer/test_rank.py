"""half-rank: its native loops against NumPy, and what its codes are good for."""

import numpy as np
import pytest

import halfhash
from halfhash.evaluation import retrieval
from halfhash.trainer._labels.labels import Labels
from halfhash.trainer._selection.candidates import PackedBits
from halfhash.trainer._selection.half import half_candidates
from halfhash.trainer._selection.rank_loop import MAX_WEIGHT, TripletScorer, best_isa, nearest
from halfhash.trainer._selection.ranking import Triplets, select_by_ranking

every_isa = pytest.mark.parametrize("isa", range(best_isa() + 1))


def classes(n_features=40, n_rows=600):
    rng = np.random.default_rng(0)
    y = rng.integers(5, size=n_rows)
    return rng.normal(size=(5, n_features))[y] + 1.5 * rng.normal(size=(n_rows, n_features)), y


def pairs_of(model):
    return [tuple(pair) for pair in model._spec.groups[0].pairs.tolist()]


def held_out_map(model, X, y):
    scores = retrieval(model, X[:500], X[500:], database_labels=y[:500], query_labels=y[500:])
    return scores.mean_average_precision


@every_isa
@pytest.mark.parametrize("dtype", [np.uint8, np.int8, np.int16, np.float32])
@pytest.mark.parametrize("n_candidates", [None, 2_500], ids=["all", "sampled"])
def test_gains_match_the_definition(isa, dtype, n_candidates):
    rng = np.random.default_rng(0)
    X = (rng.integers(-3, 4, size=(50, 70)) * 40).astype(dtype)
    triplets = rng.integers([50, 50, 50, MAX_WEIGHT + 1], size=(700, 4)).astype(np.int32)
    # One triplet over and over at the largest weight would overflow a sum that is too narrow.
    triplets[:300] = 0, 0, 1, MAX_WEIGHT
    pairs, candidates = half_candidates(X, n_candidates, rng, 1)
    a, p, n = (X[:, pairs[:, 0]] > X[:, pairs[:, 1]])[triplets.T[:3]]
    expected = triplets[:, 3] @ ((a != n).astype(np.int64) - (a != p))
    assert np.array_equal(candidates.gains(TripletScorer(triplets, isa), 2), expected)


@every_isa
@pytest.mark.parametrize("pool", [1, 7, 32, 33, 512, 590])
@pytest.mark.parametrize("n_words", [3, 31, 32])
def test_the_negative_is_the_first_nearest_row_that_shares_no_tag(isa, pool, n_words):
    rng = np.random.default_rng(pool)
    words = rng.integers(2**32, size=(n_words, 600), dtype=np.uint32)
    words[:, 1::2] = ~words[:, ::2]  # As far as codes can be, which must not wrap round to near.
    tags = rng.random((600, 6)) < 0.4
    starts = np.concatenate([[0], tags.sum(axis=1).cumsum()])
    anchors, firsts, found = np.arange(600), rng.integers(601 - pool, size=600), np.empty(600, int)
    nearest(words, starts, np.nonzero(tags)[1].copy(), anchors, firsts, pool, found, isa)
    for anchor, first, row in zip(anchors, firsts, found, strict=True):
        others = first + np.flatnonzero(~(tags[first : first + pool] & tags[anchor]).any(axis=1))
        distances = np.bitwise_count(words[:, others] ^ words[:, [anchor]]).sum(axis=0)
        assert row == (others[distances.argmin()] if len(others) else -1)


def test_triplets_follow_the_tags_and_their_margins_the_code():
    rng = np.random.default_rng(0)
    tags, bits = rng.random((500, 90)) < 0.02, rng.random((500, 40)) < 0.5
    triplets = Triplets(Labels.of(bits, tags, None, rng), 40, rng)
    for position in range(40):
        triplets.add_bit(position, bits[triplets.rows, position])
    rows, margins = triplets.draw(2_000, 40, rng, 1)
    a, p, n = rows.T
    assert len(rows) > 1_900
    assert (a != p).all()
    assert (tags[a] & tags[p]).any(axis=1).all()
    assert tags[n].any(axis=1).all()
    assert not (tags[a] & tags[n]).any()
    assert np.array_equal(margins, (bits[a] != bits[n]).sum(1) - (bits[a] != bits[p]).sum(1))


def test_given_bits_are_ordered_with_the_useful_first_and_the_stuck_last():
    rng = np.random.default_rng(0)
    y = rng.integers(4, size=400)
    bits = np.column_stack([y < 0, rng.random((400, 5)) < 0.5, y & 1, y >> 1]).astype(bool)
    given = PackedBits(np.packbits(bits, axis=1, bitorder="little"), 8)
    order = select_by_ranking(
        given, Labels(np.arange(400), y), 8, n_triplets=2_000, rng=rng, threads=1
    )
    assert (set(order[:2]), order[-1], sorted(order)) == ({6, 7}, 0, list(range(8)))


@pytest.mark.slow
@pytest.mark.parametrize("form", ["classes", "tags", "partly labelled", "none", "wide"])
def test_it_ranks_held_out_rows_better_than_random_tests(form):
    X, y = classes(1_100 if form == "wide" else 40)
    labels = {
        "tags": np.column_stack([np.eye(5)[y], np.arange(600) % 50 == 0])[:500],
        "partly labelled": np.where(np.arange(600) % 2, y, -1)[:500],
        "none": None,
    }.get(form, y[:500])
    ours, random = (
        halfhash.train(X[:500], labels, method, 24) for method in ("half-rank", "rhalf")
    )
    assert held_out_map(ours, X, y) > held_out_map(random, X, y) + 0.1


def test_a_longer_code_starts_with_the_shorter():
    long, short = (pairs_of(halfhash.train(*classes(), n_bits=n)) for n in (40, 9))
    assert long[:9] == short


def test_no_test_is_taken_twice():
    assert len(set(pairs_of(halfhash.train(*classes(5), n_bits=20)))) == 20


@pytest.mark.parametrize(
    "y",
    [np.zeros(600), np.arange(600), np.ones((600, 3)), np.arange(600) == 0],
    ids=["one class", "no two alike", "every tag", "one odd row"],
)
def test_labels_that_rank_nothing_still_give_bits_that_tell_rows_apart(y):
    X = np.hstack([np.zeros((600, 20)), classes()[0]])
    assert len(np.unique(halfhash.train(X, y, n_bits=32).encode(X), axis=0)) > 500


@pytest.mark.parametrize("value", [0, 2.5, None])
def test_a_wrong_triplet_count_is_refused(value):
    with pytest.raises(ValueError, match="n_triplets is"):
        halfhash.train(*classes(), n_triplets=value)
