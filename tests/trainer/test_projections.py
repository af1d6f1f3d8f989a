"""LSH, ITQ and SH against their equations, and the weights that they store."""

import numpy as np
import pytest
from scipy.linalg import orthogonal_procrustes
from sklearn.decomposition import PCA
from threadpoolctl import threadpool_limits

import halfhash
from halfhash.trainer import LSH, SH
from halfhash.trainer._linalg.centred import CentredRows
from halfhash.trainer._linalg.pca import principal_axes

RNG = np.random.default_rng(0)
X = (RNG.normal(size=(600, 12)) * 0.8 ** np.arange(12) @ RNG.normal(size=(12, 12)) + 5).astype("f4")
BYTES = np.rint(255 * (X - X.min()) / np.ptp(X)).astype(np.uint8)

every_projection = pytest.mark.parametrize("method", ["lsh", "itq", "sh", "lsh-jsd", "sh-jsd"])


def linear_bits(rows, method="lsh", n_bits=16, **params):
    (group,) = halfhash.train(rows, None, method, n_bits, **params)._spec.groups
    return group


def rotation(n_bits, n_iter):
    """ITQ's R, over scikit-learn's principal components V."""
    pca = PCA(min(n_bits, 12), svd_solver="full").fit(X.astype(float))
    R = pca.components_ @ linear_bits(X, "itq", n_bits, n_iter=n_iter).weights.T
    # Each stored direction has a scale of its own. These are the ones that make R R' = I.
    products = np.einsum("ik,jk->ijk", R, R).reshape(-1, n_bits)
    squares = np.linalg.lstsq(products, np.eye(len(R)).ravel())[0]
    return pca.transform(X.astype(float)), R * np.sqrt(squares)


def test_lsh_bits_differ_with_the_chance_of_the_angle_about_the_mean():
    bits = LSH(4096).fit_transform(X)
    unit = (X - X.mean(axis=0)) / np.linalg.norm(X - X.mean(axis=0), axis=1, keepdims=True)
    angles = np.arccos(unit[1:] @ unit[0])
    assert np.abs((bits[1:] != bits[0]).mean(axis=1) - angles / np.pi).max() < 0.035


@pytest.mark.parametrize("n_bits", [8, 12])
def test_an_itq_step_is_the_procrustes_solution(n_bits):
    (V, before), (_, after) = rotation(n_bits, 3), rotation(n_bits, 4)
    assert np.allclose(after, orthogonal_procrustes(V, np.sign(V @ before))[0], atol=1e-4)
    assert not np.allclose(after, before, atol=1e-3)


@pytest.mark.parametrize("n_bits", [8, 20])
def test_itq_lowers_its_loss_even_with_more_bits_than_features(n_bits):
    losses = []
    for n_iter in (0, 1, 2, 5, 50):
        V, R = rotation(n_bits, n_iter)
        assert np.allclose(R @ R.T, np.eye(len(R)), atol=1e-4)
        losses.append(np.square(np.sign(V @ R) - V @ R).sum())
    assert (np.diff(losses) < 0).all()


@pytest.mark.parametrize("n_bits", [1, 5, 40])
def test_sh_gives_the_signs_of_the_eigenfunctions_of_least_eigenvalue(n_bits):
    T = PCA(min(n_bits, 12), svd_solver="full").fit_transform(X.astype(float))
    modes = []
    for t in T.T:
        a, b = t.min(), t.max()
        for k in range(1, n_bits + 1):
            eigenvalue = 1 - np.exp(-(0.01**2) / 2 * (k * np.pi / (b - a)) ** 2)
            modes.append((eigenvalue, np.sin(np.pi / 2 + k * np.pi / (b - a) * (t - a))))
    values = np.array([f for _, f in sorted(modes, key=lambda mode: mode[0])[:n_bits]]).T
    assert (SH(n_bits).fit_transform(X) == (values > 0))[np.abs(values) > 1e-4].all()


@pytest.mark.slow
def test_the_axes_of_wide_rows_are_the_principal_ones():
    rng = np.random.default_rng(1)
    signal = rng.normal(size=(200, 6)) * np.arange(1, 7) @ rng.normal(size=(6, 2100))
    wide = (signal + rng.normal(size=signal.shape)).astype(np.float32)
    expected = PCA(4, svd_solver="full").fit(wide.astype(float)).components_
    assert np.allclose(principal_axes(CentredRows(wide, 2), 4, rng).T, expected, atol=1e-6)


@pytest.mark.parametrize(
    ("rows", "weights", "expected"),
    [
        (BYTES, "auto", np.int8),
        (BYTES.astype(float), "auto", np.int8),
        (BYTES - 128.0, "auto", np.int8),
        (BYTES - 1.0, "auto", np.float32),
        (BYTES + 1.0, "auto", np.float32),
        (BYTES / 2, "auto", np.float32),
        (BYTES, "float32", np.float32),
        (BYTES / 2, "int8", np.int8),
    ],
)
@pytest.mark.parametrize("method", ["lsh", "itq", "itq-jsd"])
def test_bytes_give_int8_weights_unless_told_otherwise(method, rows, weights, expected):
    assert linear_bits(rows, method, weights=weights).weights.dtype == expected


@pytest.mark.parametrize("rows", [BYTES, BYTES // 128, (BYTES - 128.0).astype(np.int8)])
def test_int8_planes_pass_exactly_through_the_mean(rows):
    hasher = LSH(200).fit(rows)
    weights = hasher.model_._spec.groups[0].weights.astype(int)
    centred = len(rows) * rows.astype(int) - rows.sum(axis=0, dtype=int)
    assert np.array_equal(hasher.transform(rows), centred @ weights.T > 0)


@every_projection
@pytest.mark.parametrize(
    "rows",
    [X * 1e-25, X * 1e25, X + 1e4, np.c_[X, np.full(600, 1e20)], np.repeat(X[:100], 6, axis=0)],
    ids=["tiny", "huge", "offset", "constant column", "duplicates"],
)
def test_awkward_rows_give_bits_that_vary(method, rows):
    shares = np.unpackbits(halfhash.train(rows, None, method, 16).encode(rows), axis=1).mean(axis=0)
    assert 0 < shares.min() <= shares.max() < 1
    assert 0.35 < np.median(shares) < 0.65


@every_projection
@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (X[:1], "1 sample"),
        (X[[0, 0, 0]], "rows are the same"),
        (X * 1e-35, "Scale them to above"),
        (X * 1e35, "Scale them to below"),
        (X + 1e7, "Subtract each feature's offset"),
    ],
)
def test_rows_that_no_projection_tells_apart_are_refused(method, rows, message):
    with pytest.raises(ValueError, match=message):
        halfhash.train(rows, None, method, 16)


@pytest.mark.parametrize(
    ("rows", "params", "message"),
    [
        (X, {"weights": "int4"}, "'auto', 'int8' or 'float32'"),
        (X / 1000, {"weights": "int8"}, "cannot centre"),
        (X * 1e9, {"weights": "int8"}, "cannot centre"),
        (X, {"n_iter": -1}, "n_iter is -1"),
    ],
)
def test_a_parameter_that_cannot_work_is_refused(rows, params, message):
    with pytest.raises(ValueError, match=message):
        halfhash.train(rows, None, "itq", 16, **params)


@every_projection
def test_too_large_a_model_is_refused(method):
    with pytest.raises(ValueError, match="limit is 256 MB"):
        halfhash.train(np.random.default_rng(0).random((3, 65_535)), None, method, 4096)


@pytest.mark.parametrize("method", ["itq", "sh"])
def test_many_blocks_give_one_model_on_any_threads(method):
    rows = np.random.default_rng(0).random((13_000, 100), np.float32)
    models = []
    for threads in (1, 2, 3):
        with threadpool_limits(threads):
            models.append(halfhash.train(rows, None, method, 16, n_jobs=threads))
    assert models[0] == models[1] == models[2]
