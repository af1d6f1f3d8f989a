import tracemalloc

import numpy as np
import pytest
from scipy import sparse
from sklearn.linear_model import Ridge as ReferenceRidge

from halfhash.trainer import BSH
from halfhash.trainer._bsh import infer
from halfhash.trainer._labels.labels import Labels
from halfhash.trainer._labels.similarity import TagSets
from halfhash.trainer._linalg.centred import CentredRows
from halfhash.trainer._linalg.ridge import Ridge
from tests.support import oracle


def literal_algorithm_1(S, columns, start):
    """Row by row and pair by pair, with nothing shared."""
    n, q = len(S), start.shape[1]
    mu, sigma = np.zeros((n, q)), np.tile(np.eye(q), (n, 1, 1))
    mu[columns] = start
    xi, a, b = np.zeros((n, len(columns))), 2e-3, np.full(q, 2e-3)
    for _ in range(2):
        v = mu[columns].copy()
        vv = [sigma[j] + np.outer(mu[j], mu[j]) for j in columns]
        for i in range(n):
            lam = [-np.tanh(x / 2) / (4 * x) if x else -1 / 8 for x in xi[i]]
            moments = sum(weight * moment for weight, moment in zip(lam, vv, strict=True))
            sigma[i] = np.linalg.inv(np.diag(a / b) - 2 * moments)
            mu[i] = sigma[i] @ sum(v[k] * (S[i, j] - 0.5) for k, j in enumerate(columns))
            uu = sigma[i] + np.outer(mu[i], mu[i])
            xi[i] = [np.sqrt(np.trace(uu @ moment)) for moment in vv]
        a = 2e-3 + n / 2
        b = 2e-3 + sum(mu[i] ** 2 + np.diag(sigma[i]) for i in range(n)) / 2
    return mu, a / b


def tagged(n_rows=400, n_tags=6, n_features=20, seed=0):
    rng = np.random.default_rng(seed)
    tags = (rng.random((n_rows, n_tags)) < 1.3 / n_tags).astype(np.uint8)
    X = tags @ rng.standard_normal((n_tags, n_features)) + rng.standard_normal((n_rows, n_features))
    return X.astype(np.float32), tags


def sets_of(tags):
    return TagSets.of(Labels.of(tags, tags, None, None), np.arange(len(tags)))


@pytest.mark.parametrize("n_columns", [1, 17, 60])
def test_inference_equals_the_literal_equations(n_columns, monkeypatch):
    monkeypatch.setattr("halfhash.trainer._bsh._BLOCK_VALUES", 100)
    _, tags = tagged(60)
    assert not tags.any(axis=1).all()
    rng = np.random.default_rng(0)
    columns, start = rng.permutation(60)[:n_columns], rng.standard_normal((n_columns, 11))
    sets = sets_of(tags)
    means, gamma = infer(sets, sets.set_of_row[columns], start, threads=2)
    expected_means, expected_gamma = literal_algorithm_1(tags @ tags.T > 0, columns, start)
    assert len(sets) == len(np.unique(tags, axis=0)) < 60
    np.testing.assert_allclose(means[sets.set_of_row], expected_means, rtol=1e-8, atol=1e-12)
    np.testing.assert_allclose(gamma, expected_gamma, rtol=1e-8)


def test_ridge_equals_scikit_learn_at_the_penalty_of_literal_cross_validation():
    X, tags = tagged(50)
    X *= np.logspace(-2, 3, 20).astype(np.float32)
    directions, penalty = Ridge(CentredRows(X, 1), None, standardise=True).solve(tags.astype(float))
    spreads = X.std(axis=0, dtype=float)
    Z = (X - X.mean(axis=0, dtype=float)) / spreads
    np.testing.assert_allclose(directions * spreads, ReferenceRidge(penalty).fit(Z, tags).coef_)

    def error(penalty):
        hat = Z @ np.linalg.solve(Z.T @ Z + penalty * np.eye(20), Z.T) + 1 / 50
        return np.square(tags - hat @ tags).sum() / (50 - np.trace(hat)) ** 2

    assert error(penalty) < min(error(penalty * 10**0.25), error(penalty / 10**0.25))


def test_wide_rows_are_regressed_on_principal_components(monkeypatch):
    monkeypatch.setattr("halfhash.trainer._linalg.ridge._MAX_INPUTS", 10)
    X, tags = tagged(n_features=200)
    ridge = Ridge(CentredRows(X, 1), np.random.default_rng(0), standardise=True)
    directions, _ = ridge.solve(tags.astype(float))
    assert np.corrcoef(X @ directions[0], tags[:, 0])[0, 1] > 0.95


def test_orders_permute_the_same_bits_codes_and_gammas():
    X, tags = tagged()
    plain = BSH(20, order="none").fit(X, tags)
    for order in ("rank", "ard"):
        fitted = BSH(20, order=order).fit(X, tags)
        places = [plain.gamma_.tolist().index(gamma) for gamma in fitted.gamma_]
        assert sorted(places) == list(range(20)) != places
        np.testing.assert_array_equal(fitted.transform(X), plain.transform(X)[:, places])
        unpacked = [np.unpackbits(e.codes_, axis=1, bitorder="little") for e in (fitted, plain)]
        np.testing.assert_array_equal(unpacked[0][:, :20], unpacked[1][:, places])
    assert (np.diff(fitted.gamma_) > 0).all()


@pytest.mark.slow
def test_the_first_bits_rank_better_than_arbitrary_ones():
    def gap(order, seed):
        X, tags = tagged(seed=seed)
        codes = BSH(64, order=order, random_state=seed).fit(X, tags).model_.truncate(4).encode(X)
        distances, similar = oracle.distances(codes, codes), tags @ tags.T > 0
        return distances[~similar].mean() - distances[similar].mean()

    assert sum(gap("rank", seed) - gap("none", seed) for seed in range(3)) > 0


def test_dense_and_sparse_tags_give_one_model_and_tagless_rows_one_code():
    X, tags = tagged()
    fitted = BSH(16).fit(X, tags)
    assert fitted.model_ == BSH(16).fit(X, sparse.coo_matrix(tags)).model_
    assert len(np.unique(fitted.codes_[~tags.any(axis=1)], axis=0)) == 1


def test_rows_of_unknown_class_take_no_part_and_get_their_encoded_codes():
    X, tags = tagged()
    y = np.where(np.arange(400) < 300, tags.argmax(axis=1), -1)
    fitted = BSH(16, order="none").fit(X, y)
    assert (
        fitted.model_.fingerprint == BSH(16, order="none").fit(X[:300], y[:300]).model_.fingerprint
    )
    np.testing.assert_array_equal(fitted.codes_[300:], fitted.model_.encode(X[300:]))


def test_constant_features_duplicates_and_few_rows_give_a_sound_model():
    X, tags = tagged(12, n_features=30)
    X[:, :5] = 7
    fitted = BSH(16).fit(np.tile(X, (2, 1)), np.tile(tags, (2, 1)))
    assert np.isfinite(fitted.gamma_).all()
    assert np.bitwise_count(fitted.model_.encode(X) ^ fitted.codes_[:12]).mean() < 0.5


@pytest.mark.parametrize("y", [np.zeros(400), np.column_stack([tagged()[1], np.ones(400)])])
def test_labels_by_which_all_rows_are_similar_are_refused(y):
    with pytest.raises(ValueError, match="one class, or every two share a tag"):
        BSH(8).fit(tagged()[0], y)


def test_many_small_classes_get_a_warning():
    with pytest.warns(UserWarning, match="half-rank") as caught:
        BSH(8, n_columns=20).fit(tagged()[0], np.arange(400) // 2)
    assert caught[0].filename == __file__


@pytest.mark.slow
def test_memory_holds_no_covariance_for_each_distinct_set():
    def peak(n_rows):
        rng = np.random.default_rng(0)
        sets = sets_of(rng.random((n_rows, 81)) < 0.1)
        assert len(sets) > 0.99 * n_rows
        tracemalloc.start()
        infer(sets, sets.set_of_row[:200], rng.standard_normal((200, 64)), threads=1)
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    assert (peak(3_000) - peak(1_000)) / 2_000 < 0.1 * 64 * 64 * 8
