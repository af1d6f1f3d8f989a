"""KSH: kernel bits whose codes' inner products fit the labels."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy.linalg import eigh

from halfhash._progress import task
from halfhash.bindings import Rows, Spec
from halfhash.trainer._base import Hasher
from halfhash.trainer._labels.labels import Labels
from halfhash.trainer._labels.similarity import SimilaritySample
from halfhash.trainer._linalg.centred import Floats
from halfhash.trainer._linalg.pca import with_fixed_signs
from halfhash.trainer._linalg.rbf import RBFMap, rbf_memory
from halfhash.trainer._memory import MemoryEstimate
from halfhash.trainer._parameters import Seed, check_count

_MAX_HALVINGS = 50
# The runtime rounds a feature by about 1e-7, a thousandth of a direction with this deviation.
_MIN_DEVIATION = 1e-4
# With about as many directions as rows, a bit can fit any labels and does not generalise.
_ROWS_PER_DIRECTION, _MIN_DIRECTIONS = 6, 8


class KSH(Hasher):
    """Supervised Hashing with Kernels (Liu, Wang, Ji, Jiang and Chang, CVPR 2012).

    With S = 1 for two rows that share a class or a tag and -1 otherwise, it minimises
    `|H H' / n_bits - S|^2` over codes H of -1 and 1, one bit at a time. A bit starts from the
    spectral relaxation and is refined by Nesterov's method on a sigmoid in place of the sign. The
    better of the two is kept. Unlabelled rows serve as anchors and to centre the kernel.

    Departures from the authors' program (ColumbiaDVMM/Supervised-Hashing-with-Kernels):

    - The descent runs on whitened features, for a fixed `n_iter` steps in place of up to 500.
    - Only the features' strongest directions are used: one for every six labelled rows, so that
      few labels do not overfit, and none too weak for float32.
    - The RBF's sigma is the median distance between anchors, not the root mean square from rows
      to anchors, which one outlier can spoil. At most 10,000 rows centre the kernel.
    - Labelled rows are sampled in groups of eight from one class, so small classes give pairs.

    Parameters
    ----------
    max_rows : int
        Maximum number of labelled rows to learn from.
    n_iter : int
        Number of gradient steps for each bit. 0 keeps the spectral solution.
    random_state : int, RandomState, Generator or None
        Seed of the samples and of k-means. None draws a new seed.
    n_jobs : int or None
        Number of threads for encoding. None uses every core. The model does not depend on it.

    Examples
    --------
    >>> X = np.random.default_rng(0).normal(size=(200, 2))
    >>> inside = np.hypot(*X.T) < 1
    >>> bit = KSH(n_bits=1).fit_transform(X, inside)[:, 0]
    >>> bool(abs(np.corrcoef(bit, inside)[0, 1]) > 0.9)
    True
    """

    _method = "ksh"

    def __init__(
        self,
        n_bits: int = 128,
        *,
        n_anchors: int = 300,
        max_rows: int = 2000,
        n_iter: int = 50,
        n_clusters: int | None = None,
        random_state: Seed = 0,
        n_jobs: int | None = None,
    ) -> None:
        super().__init__(n_bits, random_state=random_state, n_jobs=n_jobs)
        self.n_anchors = n_anchors
        self.max_rows = max_rows
        self.n_iter = n_iter
        self.n_clusters = n_clusters

    def _estimate_memory(self, n_rows: int, n_features: int) -> MemoryEstimate:
        return rbf_memory(n_rows, self.max_rows, self.n_anchors)

    def _learn(self, X: Rows, y: Any, rng: np.random.Generator, threads: int) -> Spec:
        check_count("max_rows", self.max_rows, minimum=2)
        check_count("n_iter", self.n_iter, minimum=0)
        kernel = RBFMap.of(X, self.n_anchors, rng, self.n_bits)
        labels = Labels.of(X, y, self.n_clusters, rng)
        similarity = SimilaritySample.of(labels, self.max_rows, rng)
        features = kernel.features(X[similarity.rows])
        basis = whitening(features)
        weights = []
        with task("Fitting bits", self.n_bits) as advance:
            for a in greedy_bits(features @ basis, similarity, self.n_bits, self.n_iter):
                weights.append(basis @ a)
                advance(1)
        bits = kernel.bits(np.array(weights))
        return Spec.of(X.shape[1], bits, training=labels.record())


def whitening(features: Floats) -> Floats:
    """The matrix B for which the columns of `features @ B` are orthogonal, with mean square 1.

    It keeps the strongest directions, one for every six rows, and none so weak that its weights
    would cancel in float32.
    """
    squares, directions = np.linalg.eigh(features.T @ features / len(features))
    kept = squares > _MIN_DEVIATION**2
    kept[: -max(_MIN_DIRECTIONS, len(features) // _ROWS_PER_DIRECTION)] = False
    if not kept.any():
        raise ValueError("The labelled rows are all alike. Label some rows that differ.")
    return np.asarray(directions[:, kept] / np.sqrt(squares[kept]))


class Residual:
    """R = n_bits S - the sum of h h' over the bits so far, kept as its factors."""

    def __init__(self, similarity: SimilaritySample, n_bits: int) -> None:
        self._groups = similarity.groups
        self._table = np.where(similarity.similar, float(n_bits), -float(n_bits))
        self._bits = np.empty((0, len(self._groups)))

    def __matmul__(self, v: Floats) -> Floats:
        labelled = (self._table @ np.bincount(self._groups, v))[self._groups]
        return np.asarray(labelled - (self._bits @ v) @ self._bits)

    def subtract(self, h: Floats) -> None:
        self._bits = np.vstack([self._bits, h])


def greedy_bits(
    K: Floats, similarity: SimilaritySample, n_bits: int, n_iter: int
) -> Iterator[Floats]:
    """The weights of each bit in turn, over whitened features `K`."""
    R = Residual(similarity, n_bits)
    KRK = np.array([R @ column for column in K.T]) @ K
    for _ in range(n_bits):
        start = spectral_start(KRK)
        a = min(start, descend(K, R, start, n_iter), key=lambda a: cost(R, signs(K @ a)))
        h = signs(K @ a)
        R.subtract(h)
        KRK -= np.outer(h @ K, h @ K)
        yield a


def signs(projections: Floats) -> Floats:
    return np.where(projections > 0, 1.0, -1.0)


def sigmoid(projections: Floats) -> Floats:
    """phi(x) = 2 / (1 + exp(-x)) - 1, a smooth approximation of the sign."""
    return np.tanh(projections / 2)


def cost(R: Residual, h: Floats) -> float:
    """g = -h' R h: the part of `|h h' - R|^2 / 2` that depends on the bit."""
    return -float(h @ (R @ h))


def smooth_gradient(K: Floats, R: Residual, b: Floats) -> Floats:
    """The gradient in a of `cost(R, b)`, where b = phi(K a)."""
    return -(((R @ b) * (1 - b * b)) @ K)


def spectral_start(KRK: Floats) -> Floats:
    """The a that maximises `(K a)' R (K a)` while `K a` has mean square 1."""
    last = len(KRK) - 1
    return with_fixed_signs(eigh(KRK, subset_by_index=(last, last))[1])[:, 0]


def descend(K: Floats, R: Residual, a: Floats, n_iter: int) -> Floats:
    """Nesterov's method on the smoothed cost, with a backtracking line search."""
    Ka = K @ a
    lookahead, K_lookahead, t, step = a, Ka, 1.0, 1.0
    for _ in range(n_iter):
        b = sigmoid(K_lookahead)
        current_cost, gradient = cost(R, b), smooth_gradient(K, R, b)
        K_gradient = K @ gradient
        for _ in range(_MAX_HALVINGS):
            K_new = K_lookahead - step * K_gradient
            if cost(R, sigmoid(K_new)) <= current_cost - step * (gradient @ gradient) / 2:
                break
            step /= 2
        else:
            break
        new, next_t = lookahead - step * gradient, (1 + (1 + 4 * t**2) ** 0.5) / 2
        momentum = (t - 1) / next_t
        lookahead, K_lookahead = new + momentum * (new - a), K_new + momentum * (K_new - Ka)
        a, Ka, t = new, K_new, next_t
    return a
