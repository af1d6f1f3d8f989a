"""Principal component analysis."""

import numpy as np
from scipy import linalg

from halfhash._progress import task
from halfhash.trainer._linalg.centred import CentredRows, Floats

# At this size the covariance matrix takes 32 MB, and about a second to decompose.
_MAX_FEATURES_FOR_COVARIANCE = 2_048
_OVERSAMPLING = 16
_POWER_STEPS = 6
# A variance below this fraction of the largest is float32 rounding error.
_MIN_VARIANCE = 1e-13


def principal_axes(rows: CentredRows, max_axes: int, rng: np.random.Generator) -> Floats:
    """Up to `max_axes` unit columns, by decreasing variance, without those of zero variance.

    They are exact up to 2,048 features, and found by subspace iteration for more.
    """
    count = min(int(max_axes), rows.n_features, rows.n_rows)
    if rows.n_features <= _MAX_FEATURES_FOR_COVARIANCE:
        axes = _leading_eigenvectors(rows.sum(lambda block: block.T @ block), count)
    else:
        basis = _leading_subspace(rows, min(count + _OVERSAMPLING, rows.n_features), rng)
        axes = basis @ _leading_eigenvectors(basis.T @ _scatter_times(rows, basis), count)
    return with_fixed_signs(axes)


def with_fixed_signs(axes: Floats) -> Floats:
    """Each column with its largest entry positive, since LAPACK builds differ in the sign."""
    return np.asarray(axes * np.sign(axes[np.abs(axes).argmax(axis=0), np.arange(axes.shape[1])]))


def _leading_eigenvectors(scatter: Floats, count: int) -> Floats:
    values, vectors = np.linalg.eigh(scatter)
    return vectors[:, values > _MIN_VARIANCE * values[-1]][:, ::-1][:, :count]


def _leading_subspace(rows: CentredRows, size: int, rng: np.random.Generator) -> Floats:
    basis = rng.standard_normal((rows.n_features, size))
    with task("Finding principal axes", _POWER_STEPS) as advance:
        for _ in range(_POWER_STEPS):
            basis = linalg.qr(_scatter_times(rows, basis), mode="economic", overwrite_a=True)[0]
            advance(1)
    return basis


def _scatter_times(rows: CentredRows, basis: Floats) -> Floats:
    return rows.sum(lambda block: block.T @ (block @ basis))
