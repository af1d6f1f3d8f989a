"""ITQ: principal components, rotated to lie near the corners of a cube."""

from typing import Any

import numpy as np

from halfhash.bindings import Rows, Spec
from halfhash.trainer._base import Hasher
from halfhash.trainer._linalg.centred import CentredRows
from halfhash.trainer._linalg.hyperplanes import Hyperplanes, Weights
from halfhash.trainer._linalg.pca import principal_axes
from halfhash.trainer._linalg.rotation import itq_directions
from halfhash.trainer._memory import FEWER_BITS, MemoryEstimate
from halfhash.trainer._parameters import Seed, check_count


class ITQ(Hasher):
    """Iterative quantisation of the principal components (Gong and Lazebnik, CVPR 2011).

    Labels are ignored. The paper needs a component for each bit. With more bits than the rows
    have dimensions, the rotation here maps all the components into a space of `n_bits`. Above
    2,048 features the components are approximate.

    Each iteration is the paper's Procrustes step, which lowers the loss. FAISS's iterations may
    raise it, so the two give different codes. Iterating does not always help: on the bundled SIFT
    tracks, `n_iter=0` ranks better than either.

    Parameters
    ----------
    n_iter : int
        Number of alternating updates of the codes and the rotation. 0 keeps the random rotation.
    random_state : int, RandomState, Generator or None
        Seed of the initial rotation. None draws a new seed.

    Examples
    --------
    >>> X = np.random.default_rng(0).random((100, 16))
    >>> ITQ(n_bits=8).fit_transform(X).shape
    (100, 8)
    """

    _method = "itq"

    def __init__(
        self,
        n_bits: int = 128,
        *,
        n_iter: int = 50,
        weights: Weights = "auto",
        random_state: Seed = 0,
        n_jobs: int | None = None,
    ) -> None:
        super().__init__(n_bits, random_state=random_state, n_jobs=n_jobs)
        self.n_iter = n_iter
        self.weights = weights

    def _estimate_memory(self, n_rows: int, n_features: int) -> MemoryEstimate:
        return {FEWER_BITS: 8 * n_rows * min(int(self.n_bits), n_features)}

    def _learn(self, X: Rows, y: Any, rng: np.random.Generator, threads: int) -> Spec:
        check_count("n_iter", self.n_iter, minimum=0)
        rows = CentredRows(X, threads)
        linear = Hyperplanes(rows, self.weights, self.n_bits)
        axes = principal_axes(rows, self.n_bits, rng)
        directions = itq_directions(rows, axes, self.n_bits, self.n_iter, rng)
        return Spec.of(X.shape[1], linear.bits(directions))
