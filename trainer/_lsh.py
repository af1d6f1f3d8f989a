"""LSH: the signs of random projections."""

from typing import Any

import numpy as np

from halfhash.bindings import Rows, Spec
from halfhash.trainer._base import Hasher
from halfhash.trainer._linalg.centred import CentredRows
from halfhash.trainer._linalg.hyperplanes import Hyperplanes, Weights
from halfhash.trainer._parameters import Seed


class LSH(Hasher):
    """Random hyperplanes (Charikar, STOC 2002): a bit differs with probability angle / pi.

    Labels are ignored. Unlike the paper's, the planes pass through the mean of the training rows
    and not the origin, and a feature that is constant in those rows gets no weight.

    Parameters
    ----------
    random_state : int, RandomState, Generator or None
        Seed of the planes. None draws a new seed.

    Examples
    --------
    >>> X = np.random.default_rng(0).random((100, 16))
    >>> LSH(n_bits=8).fit_transform(X).shape
    (100, 8)
    """

    _method = "lsh"

    def __init__(
        self,
        n_bits: int = 128,
        *,
        weights: Weights = "auto",
        random_state: Seed = 0,
        n_jobs: int | None = None,
    ) -> None:
        super().__init__(n_bits, random_state=random_state, n_jobs=n_jobs)
        self.weights = weights

    def _learn(self, X: Rows, y: Any, rng: np.random.Generator, threads: int) -> Spec:
        linear = Hyperplanes(CentredRows(X, threads), self.weights, self.n_bits)
        return Spec.of(X.shape[1], linear.random_bits(self.n_bits, rng))
