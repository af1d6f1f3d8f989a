import numpy as np
import pytest

import halfhash
from halfhash.trainer import HalfJSD, RandomHalf
from tests.support import oracle
from tests.trainer import literal

both = pytest.mark.parametrize("estimator", [RandomHalf, HalfJSD])


def pairs_of(model):
    return [tuple(pair) for pair in model._spec.groups[0].pairs.tolist()]


@both
@pytest.mark.parametrize("n_features", [2, 3, 8, 9])
def test_every_test_is_taken_once_and_mirror_images_last(estimator, n_features):
    X, n_tests = np.random.default_rng(0).random((200, n_features)), n_features * (n_features - 1)
    pairs = pairs_of(estimator(n_tests).fit(X).model_)
    assert set(pairs) == {(i, j) for i in range(n_features) for j in range(n_features) if i != j}
    assert len({frozenset(pair) for pair in pairs[: n_tests // 2]}) == n_tests // 2
    with pytest.raises(ValueError, match=f"allow only {n_tests} different"):
        estimator(n_tests + 1).fit(X)


@pytest.mark.parametrize("pair", [(1, 4), (4, 1)])
def test_ties_make_the_two_directions_different_tests(pair):
    X = np.random.default_rng(0).integers(2, size=(200, 6))
    model = halfhash.train(X, X[:, pair[0]] > X[:, pair[1]], "rhalf-jsd", 1)
    assert pairs_of(model) == [pair]
    assert model._spec.training["per_bit"]["bayes_error_bound"] == [0]


@both
@pytest.mark.parametrize("n_classes", [1, 3])
def test_constant_columns_and_duplicate_rows_give_no_stuck_bit(estimator, n_classes):
    X = np.zeros((100, 40))
    X[:, :10] = np.random.default_rng(0).random((100, 10)) + 1
    bits = estimator(32).fit_transform(np.tile(X, (2, 1)), np.arange(200) % n_classes)
    assert (bits.std(axis=0) > 0).all()
    assert np.unique(bits, axis=1).shape[1] == 32


@both
def test_stuck_bits_are_reported(estimator):
    with pytest.warns(UserWarning, match="4 of the 6 bits are stuck"):
        estimator(6).fit([[0, 1, 5], [1, 0, 5]] * 10)


@pytest.mark.parametrize(
    ("n_features", "n_candidates", "used"), [(20, None, 380), (20, 77, 77), (1025, None, 32_768)]
)
def test_the_recorded_jsd_is_that_of_the_encoded_bits(n_features, n_candidates, used):
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(150, n_features)).astype(np.float32), rng.integers(5, size=150)
    spec = HalfJSD(20, n_candidates=n_candidates).fit(X, y).model_._spec
    bits = oracle.bits(spec, X)
    expected = [literal.jsd(bits[:, : k + 1], y) for k in range(20)]
    assert spec.training["per_bit"]["jsd"] == pytest.approx(expected, abs=1e-8)
    assert spec.training["n_candidates"] == used
