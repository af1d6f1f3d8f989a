"""rHALF: comparisons of features drawn at random."""

from typing import Any

import numpy as np

from halfhash.bindings import HalfBits, Rows, Spec
from halfhash.trainer._base import Hasher
from halfhash.trainer._parameters import sample_rows
from halfhash.trainer._selection.half import check_enough_tests, random_pairs

# How many tests are drawn, and on how many rows they are tried, to find tests that vary.
_TESTS_DRAWN = 16_384
_TRIAL_ROWS = 1_024


class RandomHalf(Hasher):
    """Random tests `x[i] > x[j]`: `rhalf`, the baseline of the JSD paper (ICCV 2013, section 4.4).

    Labels are ignored. Unlike the paper, it skips a test that is constant in a sample of
    the training rows, as long as others are left.

    Parameters
    ----------
    random_state : int, RandomState, Generator or None
        Seed of the draw. None draws a new seed.

    Examples
    --------
    >>> X = np.random.default_rng(0).random((100, 16))
    >>> RandomHalf(n_bits=8).fit_transform(X).shape
    (100, 8)
    """

    _method = "rhalf"

    def _learn(self, X: Rows, y: Any, rng: np.random.Generator, threads: int) -> Spec:
        check_enough_tests(X.shape[1], self.n_bits)
        pairs = random_pairs(X.shape[1], _TESTS_DRAWN, rng)
        columns = X[sample_rows(len(X), _TRIAL_ROWS, rng)].T.copy()
        bits = columns[pairs[:, 0]] > columns[pairs[:, 1]]
        stuck = bits.all(axis=1) | ~bits.any(axis=1)
        return Spec.of(X.shape[1], HalfBits(pairs[np.argsort(stuck, kind="stable")[: self.n_bits]]))
