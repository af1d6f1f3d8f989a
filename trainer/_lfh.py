"""LFH: latent factors whose inner products give the log-odds that two rows are similar."""

import numpy as np
from numpy.typing import NDArray

from halfhash._progress import task
from halfhash._threads import map_slices
from halfhash.trainer._labels.similarity import BLOCK_ROWS, SimilarityColumns, TagSets
from halfhash.trainer._linalg.centred import Floats
from halfhash.trainer._linalg.hyperplanes import Weights
from halfhash.trainer._parameters import Seed, check_count
from halfhash.trainer._two_step import TwoStep

# The prior's variance is this divided by the number of columns.
_BETA = 30


class LFH(TwoStep):
    """Latent factor hashing (Zhang, Zhang, Li and Guo, SIGIR 2014), in its stochastic form.

    Two rows are similar with probability `sigmoid(u @ v / 2)`. Each iteration samples some columns
    of the similarity matrix, and updates the other rows' factors to raise their posterior. It suits
    a few large classes. The update, the 50 iterations and the prior follow the authors' MATLAB
    code, with these departures:

    - The factors start at random, which is an option there, not at the principal components.
    - It samples `n_bits` columns, clipped to 8..128 and to half the number of rows.
    - Factors are thresholded at their means, not at zero.
    - The ridge penalty is chosen by generalised cross-validation.

    Parameters
    ----------
    n_iter : int
        Number of iterations, each with a new sample of columns.
    random_state : int, RandomState, Generator or None
        Seed of the initialisation, the columns and k-means. None draws a new seed.

    Attributes
    ----------
    codes_ : uint8 array of shape (rows, n_bytes)
        The learned codes of the training rows.

    Examples
    --------
    >>> X = np.random.default_rng(0).random((100, 16))
    >>> LFH(n_bits=8).fit_transform(X, X[:, :4].argmax(axis=1)).shape
    (100, 8)
    """

    _method = "lfh"

    def __init__(
        self,
        n_bits: int = 128,
        *,
        n_iter: int = 50,
        n_clusters: int | None = None,
        weights: Weights = "auto",
        random_state: Seed = 0,
        n_jobs: int | None = None,
    ) -> None:
        super().__init__(n_bits, random_state=random_state, n_jobs=n_jobs)
        self.n_iter = n_iter
        self.n_clusters = n_clusters
        self.weights = weights

    def _latent(self, sets: TagSets, rng: np.random.Generator, threads: int) -> Floats:
        check_count("n_iter", self.n_iter)
        factors = rng.standard_normal((len(sets.rows), self.n_bits), np.float32)
        with task("Learning factors", self.n_iter) as advance:
            for _ in range(self.n_iter):
                newton_step(
                    factors, SimilarityColumns.sample(sets, self.n_bits, rng, threads), threads
                )
                advance(1)
        return factors.astype(np.float64)


def newton_step(U: NDArray[np.float32], columns: SimilarityColumns, threads: int) -> None:
    """Move each unsampled row of `U` to the maximum of a quadratic bound on its log posterior.

    With the columns' factors V and R = S - sigmoid(U V' / 2), the step is the gradient
    R V - U / beta times the inverse of V'V / 8 + I / beta. By Woodbury's identity it ends at
    (8 R + U V') (V V' + 8 I / beta)^-1 V, whose inverse does not grow with the code.
    """
    V = U[columns.rows]
    V64, beta = V.astype(np.float64), _BETA / len(V)
    solution = np.linalg.solve(V64 @ V64.T + 8 / beta * np.eye(len(V)), V64).astype(np.float32)

    def move(part: slice) -> None:
        products = U[part] @ V.T
        # 8 sigmoid(t / 2) = 4 + 4 tanh(t / 4), which cannot overflow.
        products += np.float32(8) * columns.similar[part] - 4 - 4 * np.tanh(products / 4)
        U[part] = products @ solution

    map_slices(move, len(U), BLOCK_ROWS, threads)
    U[columns.rows] = V
