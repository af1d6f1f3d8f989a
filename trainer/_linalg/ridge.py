"""Ridge regression whose penalty is chosen by generalised cross-validation."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from halfhash.trainer._linalg.centred import CentredRows, Floats
from halfhash.trainer._linalg.pca import principal_axes

# Above this many features the regression is on this many principal components.
_MAX_INPUTS = 2_048
# The penalties tried, as multiples of the mean eigenvalue of X'X.
_PENALTIES = np.logspace(-6, 3, 37)


class Ridge:
    """Regression on standardised rows, prepared once for any number of targets.

    `(x - mean) @ basis` has uncorrelated columns, whose sums of squares are `eigenvalues`.
    """

    def __init__(self, rows: CentredRows, rng: np.random.Generator, *, standardise: bool) -> None:
        if rows.n_features > _MAX_INPUTS:
            axes = principal_axes(rows, min(_MAX_INPUTS, rows.n_rows), rng)
            gram = rows.sum(lambda block: _gram(block @ axes))
        else:
            spreads = np.sqrt(np.where(rows.variance > 0, rows.variance, 1))
            axes = np.diag(1 / spreads if standardise else np.ones_like(spreads))
            gram = axes @ rows.sum(_gram) @ axes
        eigenvalues, rotation = np.linalg.eigh(gram)
        self.rows = rows
        self.basis: Floats = axes @ rotation
        self.eigenvalues: Floats = np.maximum(eigenvalues, 0)

    def solve(self, targets: NDArray[Any]) -> tuple[Floats, float]:
        """One direction for each column of `targets`, and the penalty that all of them share.

        The directions are W' for `W = (X'X + penalty I)^-1 X'T`, in the features' own units.
        """
        moments = self.basis.T @ self.rows.product(targets)
        total = float(targets.var(axis=0).sum()) * len(targets)
        penalties = _PENALTIES * self.eigenvalues.mean()
        errors = [self._cross_validation_error(moments, total, p) for p in penalties]
        penalty = float(penalties[np.argmin(errors)])
        return (self.basis @ (moments / (self.eigenvalues + penalty)[:, None])).T, penalty

    def _cross_validation_error(self, moments: Floats, total: float, penalty: float) -> float:
        """The residual sum of squares, divided by the squared residual degrees of freedom."""
        damped = self.eigenvalues + penalty
        explained = np.square(moments).sum(axis=1) @ ((damped + penalty) / np.square(damped))
        freedom = self.rows.n_rows - 1 - (self.eigenvalues / damped).sum()
        # With less than one degree left, both terms are rounding errors.
        return float((total - explained) / freedom**2) if freedom >= 1 else np.inf


def _gram(block: Floats) -> Floats:
    return block.T @ block
