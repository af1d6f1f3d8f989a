"""CCA-ITQ and SDH against their equations, on held-out rows, and on awkward data."""

from functools import partial

import numpy as np
import pytest
from scipy import linalg, sparse
from scipy.spatial.distance import cdist
from sklearn.metrics import roc_auc_score

from halfhash.trainer import CCAITQ, LSH, SDH, _cca_itq, _sdh
from halfhash.trainer._linalg.centred import CentredRows

both = pytest.mark.parametrize("method", [CCAITQ, partial(SDH, n_anchors=100)], ids=["cca", "sdh"])


def tagged(n_rows, n_features=20):
    """Five tags, each of which shifts one feature. Some rows have none."""
    rng = np.random.default_rng(n_rows)
    tags = rng.random((n_rows, 5)) < 0.25
    X = rng.normal(size=(n_rows, n_features)) + 4 * tags @ np.eye(5, n_features)
    return X.astype(np.float32), tags


def classed(n_rows):
    y = np.arange(n_rows) % 5
    X = np.random.default_rng(n_rows).normal(size=(n_rows, 20)) + 4 * np.eye(20)[y]
    return X.astype(np.float32), y


def pair_auc(bits, y):
    """The chance that two rows that share a label are nearer than two that do not."""
    alike = y[:, None] == y if y.ndim == 1 else y @ y.T
    pairs = np.triu_indices(len(y), 1)
    return roc_auc_score(~alike[pairs], cdist(bits, bits, "hamming")[pairs])


def test_canonical_axes_solve_the_generalised_eigenproblem():
    X, tags = tagged(1500)
    C = np.cov(np.hstack([X, tags]).T, bias=True)
    Cxx = C[:20, :20] + 1e-4 * np.trace(C[:20, :20]) * np.eye(20)
    Cxy, Cyy = C[:20, 20:], C[20:, 20:] + 1e-4 * np.eye(5)
    squares, vectors = linalg.eigh(Cxy @ np.linalg.inv(Cyy) @ Cxy.T, Cxx)
    literal = vectors[:, :-6:-1] * np.sqrt(squares[:-6:-1])
    Y = sparse.csr_array(tags.astype(float))
    found = _cca_itq.canonical_axes(CentredRows(X, 1), Y, np.random.default_rng(0))
    np.testing.assert_allclose(found * np.sign(found[0] * literal[0]), literal, atol=1e-8)


def test_sdh_equals_a_search_of_its_objective_one_bit_at_a_time():
    X, tags = tagged(60, 8)
    K, Y = X - X.mean(axis=0), tags.astype(float)
    start = np.random.default_rng(0).choice(np.array([-1, 1], np.int8), (60, 6))

    def ridge(A, targets, term):
        A = A.astype(float)
        return np.linalg.solve(A.T @ A + term * np.eye(A.shape[1]), A.T @ targets)

    B = start.astype(float)
    for _ in range(3):
        W, F, B = ridge(B, Y, 1), K @ ridge(K, B, 0.01), np.zeros_like(B)
        for k in list(range(6)) * 10:
            losses = []
            for sign in (-1, 1):
                B[:, k] = sign
                losses.append(((Y - B @ W) ** 2).sum(axis=1) + 1e-5 * ((B - F) ** 2).sum(axis=1))
            B[:, k] = np.where(losses[0] < losses[1], -1, 1)
    found = _sdh.alternate(K, sparse.csr_array(Y), start, 3, 1)
    for ours, literal in zip(found, (B, ridge(B, Y, 1), ridge(K, B, 0.01)), strict=True):
        np.testing.assert_allclose(ours, literal, atol=1e-5)


@pytest.mark.slow
@both
@pytest.mark.parametrize("form", ["classes", "partial", "tags", "a tag on every row"])
@pytest.mark.parametrize(("distraction", "margin"), [(1, 0.03), (3, 0.1)])
def test_it_beats_lsh_on_new_rows(method, form, distraction, margin):
    make = tagged if "tag" in form else classed
    (X, y), (X_new, y_new) = make(600), make(200)
    # While the features that carry labels vary most, random planes find them too.
    X[:, 5:] *= distraction
    X_new[:, 5:] *= distraction
    if form == "partial":
        y = np.where(np.arange(600) < 200, y, -1)
    if form == "a tag on every row":
        y = np.column_stack([y, np.ones(600)])
    ours, lsh = (pair_auc(m(32).fit(X, y).transform(X_new), y_new) for m in (method, LSH))
    assert ours > lsh + margin


@both
def test_tags_that_every_row_has_change_no_bit(method):
    X, tags = tagged(600)
    plain, padded = (method(32).fit(X, y) for y in (tags, np.c_[np.ones((600, 5)), tags]))
    assert plain.model_.fingerprint == padded.model_.fingerprint


@both
def test_sparse_tags_and_more_threads_give_the_same_model(method):
    X, tags = tagged(7000)
    one, three = (
        method(9, n_jobs=1).fit(X, tags),
        method(9, n_jobs=3).fit(X, sparse.csr_array(tags)),
    )
    assert one.model_.to_bytes() == three.model_.to_bytes()


def test_sdh_codes_rows_outside_its_sample_by_label_or_else_by_the_model():
    X, y = classed(400)
    y[300:] = -1
    sdh = SDH(20, n_anchors=50, max_rows=150).fit(X, y)
    assert len(np.unique(sdh.codes_[:5], axis=0)) == 5
    np.testing.assert_array_equal(sdh.codes_[:300], sdh.codes_[y[:300]])
    np.testing.assert_array_equal(sdh.codes_[300:], sdh.model_.encode(X[300:]))


@both
@pytest.mark.parametrize("case", ["constant", "duplicates", "few", "narrow", "wide", "tiny"])
def test_awkward_rows_still_separate_the_classes(method, case):
    X, y = classed(100)
    X, y = {
        "constant": (np.hstack([X, np.full((100, 3), 7)]), y),
        "duplicates": (np.tile(X[:10], (10, 1)), y),
        "few": (X[:3], np.array([0, 0, 1])),
        "narrow": (X[y < 2, :1], y[y < 2]),
        "wide": (np.tile(X, 103), y),
        "tiny": (X * 1e-10, y),
    }[case]
    assert pair_auc(method(40).fit_transform(X, y), y) > 0.8


@both
def test_there_may_be_a_class_for_every_row(method):
    X = classed(2100)[0]
    assert len(np.unique(method(32).fit_transform(X, np.arange(2100)), axis=0)) > 2000


@both
@pytest.mark.parametrize(
    ("y", "message"),
    [
        (np.zeros(20), "one class"),
        (np.ones((20, 3)), "the same tags"),
        (np.zeros((20, 3)), "No row has a label"),
        ([0, 2] + [-1] * 18, "all alike"),
    ],
)
def test_labels_that_tell_nothing_apart_are_refused(method, y, message):
    X = classed(20)[0]
    X[1] = X[0]
    with pytest.raises(ValueError, match=message):
        method(8).fit(X, y)


def test_cca_refuses_classes_with_one_mean():
    with pytest.raises(ValueError, match="same mean"):
        CCAITQ(8).fit([[0, 0], [1, 1], [0, 1], [1, 0]], [0, 0, 1, 1])
