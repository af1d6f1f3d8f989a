"""LFH and COSDISH, which learn from sampled columns of the similarity matrix."""

import numpy as np
import pytest
from scipy import sparse
from scipy.special import expit

import halfhash
from halfhash.trainer import COSDISH, LFH, LSH
from halfhash.trainer._cosdish import alternate, solve_balanced_bit
from halfhash.trainer._labels.similarity import BLOCK_ROWS, SimilarityColumns
from halfhash.trainer._lfh import newton_step

RNG = np.random.default_rng(0)
TAGS = RNG.random((900, 6)) < 0.25
CLASSES = RNG.integers(6, size=900)
CENTRES, NOISE = RNG.standard_normal((6, 40)), 2 * RNG.standard_normal((900, 40))
X = CENTRES[CLASSES] + NOISE

both = pytest.mark.parametrize("method", [LFH, COSDISH])


def some_columns(n_rows, count, rng):
    tags = rng.random((n_rows, 6)) < 0.25
    rows = rng.choice(n_rows, count, replace=False)
    return SimilarityColumns(rows, tags @ tags[rows].T), np.setdiff1d(np.arange(n_rows), rows)


@pytest.mark.parametrize("n_bits", [3, 10, 17])
def test_an_lfh_round_is_the_literal_newton_step_and_raises_each_posterior(n_bits):
    rng = np.random.default_rng(n_bits)
    columns, others = some_columns(BLOCK_ROWS + 50, 10, rng)
    factors = rng.standard_normal((len(columns.similar), n_bits), np.float32)
    U, S, beta = factors.astype(float), columns.similar, 30 / 10
    V, expected = U[columns.rows], U.copy()
    hessian = -V.T @ V / 8 - np.eye(n_bits) / beta
    for i in others:
        gradient = (S[i] - expit(V @ U[i] / 2)) @ V - U[i] / beta
        expected[i] -= np.linalg.solve(hessian, gradient)

    def log_posteriors(U):
        odds = U @ V.T / 2
        return (S * odds - np.logaddexp(0, odds)).sum(axis=1) - (U**2).sum(axis=1) / (4 * beta)

    newton_step(factors, columns, 2)
    np.testing.assert_allclose(factors, expected, atol=1e-4)
    assert (log_posteriors(factors) > log_posteriors(U))[others].all()


def clustered_half(Q, p):
    """The long way: make points by Cholesky's factorisation, and measure each one's cluster."""
    size = len(p)
    Q = Q - np.diag(Q.diagonal())
    linear = (2 * p - 4 * Q.sum(axis=1))[:, None]
    A = np.block([[4 * Q, linear / 2], [linear.T / 2, 0]])
    points = np.linalg.cholesky((size + 2) * np.eye(size + 1) - A / np.abs(A).max())
    clusters = [
        [*np.argsort(((points[:size] - point) ** 2).sum(axis=1))[: size // 2], size]
        for point in points
    ]
    tightest = min(clusters, key=lambda cluster: points[cluster].var(axis=0).sum())
    return np.where(np.isin(np.arange(size), tightest), 1, -1)


@pytest.mark.parametrize("size", [2, 7, 8, 33])
def test_cosdish_solves_for_a_bit_as_clustering_real_points_does(size):
    rng = np.random.default_rng(size)
    for _ in range(20):
        Q, p = rng.standard_normal((size, size)), 3 * rng.standard_normal(size)
        assert np.array_equal(solve_balanced_bit(Q + Q.T, p), clustered_half(Q + Q.T, p))


def test_a_cosdish_alternation_is_the_literal_one_and_lowers_the_loss():
    rng, n_bits = np.random.default_rng(0), 12
    columns, others = some_columns(BLOCK_ROWS + 50, 10, rng)
    codes = rng.choice(np.int8([-1, 1]), (len(columns.similar), n_bits))
    share = columns.similar.mean()
    S = np.where(columns.similar, 1, -share / (1 - share))
    start, B = codes.astype(float), codes.astype(float)
    for k in range(n_bits):
        left = n_bits * S - B[:, :k] @ B[columns.rows, :k].T
        B[columns.rows, k] = solve_balanced_bit(
            -2 * left[columns.rows], -2 * B[others, k] @ left[others]
        )
    votes = (S @ B[columns.rows])[others]
    B[others] = np.where(np.abs(votes) < 1e-9, B[others], np.sign(votes))

    def loss(B):
        return np.square(n_bits * S - B @ B[columns.rows].T).sum()

    alternate(codes, columns, 2)
    assert np.array_equal(codes, B)
    assert loss(B) < loss(start)


def held_out_score(hasher, rows, y, truth):
    return halfhash.evaluation.retrieval(
        hasher.fit(rows[:600], y[:600]).model_,
        rows[600:800],
        rows[800:],
        database_labels=truth[600:800],
        query_labels=truth[800:],
    ).mean_average_precision


@pytest.mark.slow
@both
@pytest.mark.parametrize(
    ("rows", "y", "truth"),
    [
        (X, CLASSES, CLASSES),
        (X, np.where(np.arange(900) % 3, CLASSES, -1), CLASSES),
        (TAGS @ CENTRES + NOISE, TAGS, TAGS),
        (np.c_[X, np.full(900, 7)], CLASSES, CLASSES),
        (np.r_[X[:300], X[:300], X[600:]], np.r_[CLASSES[:300], CLASSES[:300]], CLASSES),
    ],
    ids=["classes", "partial labels", "tags", "constant feature", "duplicate rows"],
)
def test_it_beats_lsh_on_held_out_rows(method, rows, y, truth):
    ours, random = (held_out_score(kind(32), rows, y, truth) for kind in (method, LSH))
    # COSDISH's sign(S B) sets each bit of a row apart from the rest, which costs it on tags.
    assert ours > random + (0.03 if method is COSDISH and y.ndim == 2 else 0.1)


@both
def test_sparse_tags_and_threads_change_nothing_over_several_blocks(method):
    rows, tags = np.tile(X, (5, 1)), np.tile(TAGS, (5, 1))
    one = method(16, n_iter=3, n_jobs=1).fit(rows, tags)
    three = method(16, n_iter=3, n_jobs=3).fit(rows, sparse.csr_array(tags))
    assert one.model_.to_bytes() == three.model_.to_bytes()
    assert np.array_equal(one.codes_, three.codes_)


@both
@pytest.mark.parametrize("n_rows", [2, 3, 4, 20])
def test_with_fewer_rows_than_columns_the_learned_codes_part_the_classes(method, n_rows):
    y = np.arange(n_rows) % 2
    codes = method(64).fit(CENTRES[y] + NOISE[:n_rows] / 9, y).codes_
    distances = np.unpackbits(codes[:, None] ^ codes, axis=2).sum(axis=2)
    alike = y[:, None] == y
    assert distances[alike].max() < distances[~alike].min()


@both
@pytest.mark.parametrize("y", [np.zeros(900), np.c_[TAGS, np.ones(900)]], ids=["class", "tag"])
def test_a_label_that_every_row_has_is_refused(method, y):
    with pytest.raises(ValueError, match="one class, or every two share a tag"):
        method(8).fit(X, y)


@both
def test_no_rounds_are_refused(method):
    with pytest.raises(ValueError, match="n_iter is 0"):
        method(8, n_iter=0).fit(X, CLASSES)
