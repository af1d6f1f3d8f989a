"""Spectral hashing: sinusoids along the principal axes."""

from typing import Any

import numpy as np

from halfhash.bindings import Indices, Rows, SineBits, Spec, check_weights_size
from halfhash.trainer._base import Hasher
from halfhash.trainer._linalg.centred import CentredRows, Floats
from halfhash.trainer._linalg.pca import principal_axes


class SH(Hasher):
    """Spectral hashing (Weiss, Torralba and Fergus, NIPS 2008).

    The rows are taken as uniform in their bounding box along the principal axes. The bits are the
    signs of that box's smoothest eigenfunctions, `sin(pi / 2 + k pi (t - a) / (b - a))` for mode k
    of an axis on which t runs from a to b. As in the authors' code, each bit uses one axis, and
    an axis may give several bits. Labels are ignored. Above 2,048 features the axes are
    approximate.

    Parameters
    ----------
    random_state : int, RandomState, Generator or None
        Seed of the approximate axes. None draws a new seed.

    Examples
    --------
    >>> X = np.random.default_rng(0).random((100, 16))
    >>> SH(n_bits=8).fit_transform(X).shape
    (100, 8)
    """

    _method = "sh"

    def _learn(self, X: Rows, y: Any, rng: np.random.Generator, threads: int) -> Spec:
        check_weights_size(4 * int(self.n_bits) * (X.shape[1] + 1), self.n_bits)
        rows = CentredRows(X, threads)
        axes = principal_axes(rows, self.n_bits, rng) * rows.varies[:, None]
        starts, lengths = _bounding_box(rows, axes)
        axis, frequency = _smoothest_modes(lengths, self.n_bits)
        weights = (axes.T[axis] * frequency[:, None]).astype(np.float32)
        bias = 0.5 - frequency * starts[axis] - weights @ rows.mean
        return Spec.of(X.shape[1], SineBits(weights[:, None], bias[:, None]))


def _bounding_box(rows: CentredRows, axes: Floats) -> tuple[Floats, Floats]:
    """Along each axis, the minimum and the range of the centred rows."""

    def ends(block: Floats) -> Floats:
        projected = block @ axes
        return np.stack([projected.min(axis=0), projected.max(axis=0)])

    extremes = np.concatenate(list(rows.map(ends)))
    return extremes.min(axis=0), np.ptp(extremes, axis=0)


def _smoothest_modes(lengths: Floats, count: int) -> tuple[Indices, Floats]:
    """The axis and k / (b - a) of the modes of smallest eigenvalue, which grows with it."""
    frequencies = np.arange(1, count + 1) / lengths[:, None]
    smallest = np.argsort(frequencies, axis=None, kind="stable")[:count]
    return smallest // int(count), frequencies.ravel()[smallest]
