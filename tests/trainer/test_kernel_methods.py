"""BRE and KSH against their equations, on held-out rows, and on awkward data."""

from itertools import combinations

import numpy as np
import pytest
from scipy.linalg import eigh
from scipy.optimize import approx_fprime
from scipy.spatial.distance import cdist
from sklearn.metrics import roc_auc_score

from halfhash.trainer import BRE, KSH, _bre, _ksh
from halfhash.trainer._labels.labels import Labels
from halfhash.trainer._labels.similarity import SimilaritySample
from halfhash.trainer._linalg.rbf import RBFMap

both = pytest.mark.parametrize("method", [BRE, KSH])


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def blobs(n_rows):
    """Four classes in 4 of 12 features. The rest are noise."""
    y = np.arange(n_rows) % 4
    X = np.random.default_rng(n_rows).normal(size=(n_rows, 12)) + 3 * np.eye(12)[y]
    return X.astype(np.float32), y


def similarity_of(y, rng, max_rows=1000):
    return SimilaritySample.of(Labels.of(np.empty((len(y), 1)), y, None, rng), max_rows, rng)


def pair_auc(bits, y):
    """The chance that a pair of one class is nearer than a pair of two."""
    pairs = np.triu_indices(len(y), 1)
    return roc_auc_score((y[:, None] != y)[pairs], cdist(bits, bits, "hamming")[pairs])


def test_kernel_features_are_centred_rbfs_at_any_offset(rng):
    X = blobs(80)[0] + np.float32(1e6)
    kernel = RBFMap.of(X, 20, rng)
    literal = np.exp(-kernel.gamma * cdist(X, kernel.anchors, "sqeuclidean"))
    np.testing.assert_allclose(kernel.features(X), literal - literal.mean(axis=0), atol=1e-12)
    weights = rng.normal(size=(3, 20))
    bits = kernel.bits(weights)
    sums = literal @ bits.weights.T + bits.bias
    np.testing.assert_allclose(sums, kernel.features(X) @ weights.T, atol=1e-6)


def test_rows_are_alike_if_they_share_a_tag(rng):
    tags = rng.random((60, 5)) < 0.3
    found = similarity_of(tags, rng)
    assert found.rows.tolist() == np.flatnonzero(tags.any(axis=1)).tolist()
    literal = (tags[found.rows, None] & tags[found.rows]).any(axis=2)
    np.testing.assert_array_equal(found.similar[np.ix_(found.groups, found.groups)], literal)


def test_a_sample_of_tiny_classes_keeps_their_pairs(rng):
    y = np.arange(10_000) // 2
    assert set(np.bincount(y[similarity_of(y, rng, 100).rows])) == {0, 2}


@pytest.fixture
def ksh_problem(rng):
    X, y = blobs(60)
    features = RBFMap.of(X, 10, rng).features(X)
    return features, similarity_of(y, rng), np.where(y[:, None] == y, 1.0, -1.0)


def test_ksh_starts_each_bit_from_the_generalised_eigenvector(ksh_problem):
    K, similarity, S = ksh_problem
    white, R = K @ _ksh.whitening(K), 5 * S
    for a in _ksh.greedy_bits(white, similarity, 5, n_iter=0):
        literal = K @ eigh(K.T @ R @ K, K.T @ K)[1][:, -1] * np.sqrt(len(K))
        np.testing.assert_allclose(white @ a * np.sign(white @ a @ literal), literal, atol=1e-6)
        R -= np.outer(np.sign(literal), np.sign(literal))


def test_ksh_descends_the_smoothed_cost(ksh_problem, rng):
    K, similarity, S = ksh_problem
    h, a = rng.choice([-1.0, 1.0], len(K)), rng.normal(size=10)
    R = _ksh.Residual(similarity, 3)
    R.subtract(h)

    def literal(a):
        b = 2 / (1 + np.exp(-K @ a)) - 1
        return -b @ (3 * S - np.outer(h, h)) @ b

    gradient = _ksh.smooth_gradient(K, R, _ksh.sigmoid(K @ a))
    np.testing.assert_allclose(gradient, approx_fprime(a, literal), atol=1e-3)
    costs = [literal(_ksh.descend(K, R, a, n_iter)) for n_iter in (0, 1, 5, 50)]
    assert (np.diff(costs) < 0).all()


def test_ksh_objective_falls_with_each_bit_and_with_smoothing(ksh_problem):
    K, similarity, S = ksh_problem
    K = K @ _ksh.whitening(K)

    def objectives(n_iter):
        H = np.sign(K @ np.array(list(_ksh.greedy_bits(K, similarity, 8, n_iter))).T)
        return [((H[:, :k] @ H[:, :k].T / 8 - S) ** 2).sum() for k in range(9)]

    assert (np.diff(objectives(50)) < 0).all()
    assert objectives(50)[-1] < objectives(0)[-1]


def bre_objective(bits, pairs):
    distances = (bits[pairs.first] != bits[pairs.second]).mean(axis=1)
    return ((pairs.targets - distances) ** 2).sum()


@pytest.mark.parametrize("seed", range(20))
def test_bre_sets_a_weight_to_its_exact_optimum(seed):
    rng = np.random.default_rng(seed)
    first, second = np.triu_indices(20, 1)
    pairs = _bre.Pairs(first, second, rng.random(len(first)))
    others = rng.random((20, 3)) < 0.5
    sums, slopes = rng.normal(size=(2, 20))
    slopes[:2] = 0
    sums[2], slopes[2] = sums[3], slopes[3]

    def objective(t):
        return bre_objective(np.column_stack([others, sums + t * slopes > 0]), pairs)

    cuts = -sums[2:] / slopes[2:]
    errors = 4 * pairs.targets - (others[first] != others[second]).sum(axis=1)
    least = min(objective(t) for t in np.concatenate([cuts - 1e-9, cuts + 1e-9]))
    assert objective(_bre.best_change(sums, slopes, pairs, errors)) == pytest.approx(least)


def test_bre_objective_falls_with_each_sweep(rng):
    X = blobs(100)[0]
    K, pairs = RBFMap.of(X, 60, rng).features(X), _bre.metric_pairs(X, rng)
    weights = [_bre.fit_weights(K, pairs, 8, n, np.random.default_rng(0)) for n in range(12)]
    objectives = [bre_objective(K @ W.T > 0, pairs) for W in weights]
    assert (np.diff(objectives) <= 1e-9).all()
    assert objectives[-1] < 0.8 * objectives[0]


def test_bre_without_labels_targets_distances_on_the_unit_sphere(rng):
    X = blobs(25)[0].astype(float)
    unit = [row / np.linalg.norm(row) for row in X - X.mean(axis=0)]
    literal = np.array(
        [(((unit[i] - unit[j]) ** 2).sum(), i, j) for i, j in combinations(range(25), 2)]
    )
    literal[:, 0] /= literal[:, 0].max()
    pairs = _bre.metric_pairs(X, rng)
    np.testing.assert_allclose(np.column_stack([pairs.targets, pairs.first, pairs.second]), literal)


LABELS = {
    "classes": lambda y: y,
    "tags": lambda y: np.eye(4, dtype=int)[y],
    "partial": lambda y: np.where(np.arange(len(y)) < 150, y, -1),
    "none": lambda y: None,
}


@pytest.mark.slow
@both
@pytest.mark.parametrize("form", LABELS)
def test_held_out_classes_are_told_apart(method, form):
    (X, y), (held_out, truth) = blobs(300), blobs(200)
    bits = method(16, n_anchors=50, n_iter=30).fit(X, LABELS[form](y)).transform(held_out)
    assert pair_auc(bits, truth) > (0.75 if form == "none" else 0.9)


def test_ksh_generalises_from_as_many_labels_as_anchors():
    (X, y), (held_out, truth) = blobs(100), blobs(200)
    assert pair_auc(KSH(16, n_anchors=100).fit(X, y).transform(held_out), truth) > 0.85


AWKWARD = {
    "constant columns": lambda X: np.column_stack([X, np.full((len(X), 3), 1e30)]),
    "duplicate rows": lambda X: X[np.arange(len(X)) % 8],
    "huge offset": lambda X: X + 1e6,
    "tiny scale": lambda X: X * 1e-12,
    "huge scale": lambda X: X * 1e12,
    "outlier": lambda X: np.vstack([X[:-1], np.full(12, 1e12)]),
    "one feature": lambda X: np.arange(len(X))[:, None] % 4 + X[:, -1:] / 10,
    "bytes": lambda X: (X * 20 + 100).clip(0, 255).astype(np.uint8),
}


@both
@pytest.mark.parametrize("change", AWKWARD)
def test_awkward_rows_fewer_than_the_anchors_give_a_sound_model(method, change):
    X, y = blobs(100)
    X = AWKWARD[change](X)
    fitted = method(8, n_iter=30).fit(X, y)
    assert pair_auc(fitted.transform(X), y) > 0.85


@both
@pytest.mark.parametrize(
    ("scale", "n_classes", "parameters", "message"),
    [
        (0, 4, {}, "Every row is the same"),
        (1e-25, 4, {}, "Scale the features"),
        (1e25, 4, {}, "Scale the features"),
        (1, 1, {}, "one class"),
        (1, 4, {"n_anchors": 1}, "n_anchors is 1"),
        (1, 4, {"n_anchors": 70_000}, "4,096 or fewer"),
        (1, 4, {"max_rows": 1}, "max_rows is 1"),
        (1, 4, {"n_iter": -1}, "n_iter is -1"),
    ],
)
def test_what_cannot_be_learnt_is_refused(method, scale, n_classes, parameters, message):
    X, y = blobs(40)
    with pytest.raises(ValueError, match=message):
        method(4, **parameters).fit(X * scale, y % n_classes)
