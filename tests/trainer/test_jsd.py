"""JSD selection over a method's bits and random projections."""

import numpy as np
import pytest
from sklearn.metrics import mutual_info_score

import halfhash
from halfhash.trainer import ITQ, JSD, LSH, METHODS, SH, RandomHalf

RNG = np.random.default_rng(0)
Y = RNG.integers(8, size=500)
X = (RNG.integers(60, size=(8, 20))[Y] + RNG.integers(190, size=(500, 20))).astype(np.uint8)

WRAPPED = [name for name, make in METHODS.items() if isinstance(make(), JSD)]


def columns(model, rows=X):
    return np.unpackbits(model.encode(rows), axis=1, count=model.n_bits, bitorder="little").T


def assert_record_describes_the_code(model, rows):
    cells = np.cumsum(columns(model, rows).astype(int) << np.arange(model.n_bits)[:, None], axis=0)
    information = [mutual_info_score(Y, cell) / np.log(2) for cell in cells]
    assert model._spec.training["per_bit"]["jsd"] == pytest.approx(information, abs=1e-6)


@pytest.mark.parametrize("method", WRAPPED)
@pytest.mark.parametrize("rows", [X, X / 7], ids=["bytes", "floats"])
def test_the_model_gives_the_bits_that_were_chosen_and_says_whose_they_are(method, rows):
    model = halfhash.train(rows, Y, method, 13, n_candidates=20)
    assert_record_describes_the_code(model, rows)
    alone = halfhash.train(rows, Y, method.removesuffix("-jsd"), 13)
    own = {bit.tobytes() for bit in columns(alone, rows)}
    expected = [bit.tobytes() in own for bit in columns(model, rows)]
    record = model._spec.training
    assert record["per_bit"]["from_method"] == expected
    assert 0 < sum(expected) < 13


@pytest.mark.parametrize("estimator", [LSH(13), SH(13), RandomHalf(13)])
def test_bits_chosen_from_several_batches_keep_their_order(estimator):
    assert_record_describes_the_code(JSD(estimator).fit(X, Y).model_, X)


def test_with_no_projections_it_reorders_the_methods_bits():
    own, chosen = (columns(e.fit(X, Y).model_) for e in (SH(9), JSD(SH(9), n_candidates=0)))
    assert sorted(map(bytes, own)) == sorted(map(bytes, chosen))
    assert np.array_equal(chosen[0], max(own, key=lambda bit: mutual_info_score(Y, bit)))


def test_train_takes_the_methods_parameters_by_their_own_names():
    inner = ITQ(8, n_iter=2, weights="float32")
    nested = JSD(inner, n_candidates=5).fit(X, Y).model_
    flat = halfhash.train(X, Y, "itq-jsd", 8, n_iter=2, weights="float32", n_candidates=5)
    assert nested == flat
    assert not hasattr(inner, "model_")
    with pytest.raises(ValueError, match="Did you mean 'n_iter'"):
        halfhash.train(X, Y, "itq-jsd", niter=2)


@pytest.mark.parametrize("estimator", ["itq", ITQ, JSD(ITQ())])
def test_what_is_not_a_method_is_refused(estimator):
    with pytest.raises(TypeError, match=r"as in JSD\(ITQ\(\)\)"):
        JSD(estimator).fit(X, Y)
