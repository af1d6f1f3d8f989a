"""SDH: codes from which a linear classifier predicts the labels, with kernel hash functions."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial, reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import linalg, sparse

from halfhash._progress import task
from halfhash._threads import map_slices
from halfhash.bindings import Rows, Spec
from halfhash.trainer._base import Hasher
from halfhash.trainer._labels.labels import Labels
from halfhash.trainer._labels.tag_matrix import check_variation, labelled_rows, tag_matrix
from halfhash.trainer._linalg.centred import Floats
from halfhash.trainer._linalg.rbf import RBFMap
from halfhash.trainer._memory import FEWER_ROWS, MemoryEstimate, advice_to_lower
from halfhash.trainer._parameters import Seed, check_count, sample_rows

Signs = NDArray[np.int8]
Features = NDArray[np.float32]

# The settings of the authors' program.
_CLASSIFIER_RIDGE, _MAP_RIDGE, _NU, _MAX_SWEEPS = 1.0, 1e-2, 1e-5, 10
_BLOCK_ROWS = 2_048


class SDH(Hasher):
    """Supervised Discrete Hashing (Shen, Shen, Liu and Shen, CVPR 2015), with the squared loss.

    With Y the 0/1 matrix of classes or tags and K the rows' RBF features, it minimises
    `|Y - B W|^2 + |W|^2 + 0.00001 |B - K P|^2` over codes B of -1 and 1. In turn, the classifier W
    and the map P are fitted by ridge regression, and B is solved for one bit at a time. A new
    row's code is the sign of its K P.

    Departures from the authors' program (bd622/DiscretHashing):

    - The RBF's sigma is the median distance between anchors, not 0.4 on normalised rows.
    - K is centred in place of having a constant column, so each bit's threshold is its mean.
    - Each bit of the random initial codes is balanced. A bit that ends up constant over the
      labelled rows is replaced by a copy of another.
    - A tag that every row has is dropped. W has no constant term, so bits would be spent on it.
    - W and P are learned from at most `max_rows` labelled rows and the 2,048 most frequent
      classes or tags. Other labelled rows get codes from W and P, and unlabelled rows from P alone.

    Parameters
    ----------
    max_rows : int
        Maximum number of labelled rows to learn from. Each takes `4 * n_anchors` bytes.
    n_iter : int
        Number of alternating updates of the codes, and then of the classifier and the map.
    random_state : int, RandomState, Generator or None
        Seed of the initial codes, the samples and k-means. None draws a new seed.

    Attributes
    ----------
    codes_ : uint8 array of shape (rows, n_bytes)
        The learned codes of the training rows, packed as `model_.encode` packs its own.

    Examples
    --------
    >>> X = np.random.default_rng(0).normal(size=(200, 2))
    >>> inside = np.hypot(*X.T) < 1
    >>> codes = SDH(n_bits=8).fit(X, inside).codes_
    >>> len(np.unique(codes[inside])), len(np.unique(codes))
    (1, 2)
    """

    _method = "sdh"

    def __init__(
        self,
        n_bits: int = 128,
        *,
        n_anchors: int = 1000,
        max_rows: int = 100_000,
        n_iter: int = 5,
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
        per_row = 4 * min(int(self.n_anchors), n_rows) + 12 * int(self.n_bits)
        return {
            FEWER_ROWS: 60 * n_rows,
            advice_to_lower("max_rows"): min(int(self.max_rows), n_rows) * per_row,
        }

    def _learn(self, X: Rows, y: Any, rng: np.random.Generator, threads: int) -> Spec:
        check_count("max_rows", self.max_rows, minimum=2)
        check_count("n_iter", self.n_iter)
        kernel = RBFMap.of(X, self.n_anchors, rng, self.n_bits)
        labels = Labels.of(X, y, self.n_clusters, rng)
        Y = tag_matrix(labels, len(X))
        labelled_indices = labelled_rows(Y, y)
        sample = labelled_indices[sample_rows(len(labelled_indices), self.max_rows, rng)]
        check_variation(X[sample], Y[sample])
        kernel, K = _centred_features(kernel, X, sample, threads)
        start = _balanced_signs(len(sample), self.n_bits, rng)
        B, W, P = alternate(K, Y[sample], start, self.n_iter, threads)
        bits = _varying_bits(B)
        pack = partial(np.packbits, axis=1, bitorder="little")
        codes = np.empty((len(X), -(-self.n_bits // 8)), np.uint8)
        codes[sample] = pack(B[:, bits] > 0)
        others = np.setdiff1d(np.arange(len(X)), sample)
        has_label = np.isin(np.arange(len(X)), labelled_indices)

        def code_others(part: slice) -> None:
            rows = others[part]
            F, labelled = kernel.features(X[rows]) @ P, has_label[rows]
            F[labelled] = best_codes(Y[rows[labelled]], W, F[labelled])
            codes[rows] = pack(F[:, bits] > 0)

        if len(others):
            map_slices(code_others, len(others), _BLOCK_ROWS, threads)
        self.codes_ = codes
        return Spec.of(X.shape[1], kernel.bits(P.T[bits]), training=labels.record())


def alternate(
    K: Features, Y: sparse.csr_array, start: Signs, n_iter: int, threads: int
) -> tuple[Signs, Floats, Floats]:
    """B, W and P after `n_iter` iterations from the codes `start`."""
    B = start.copy()

    def total(work: Callable[[slice], NDArray[Any]]) -> Floats:
        # Each block's result is a whole matrix, so there are never more than 8 blocks.
        parts = map_slices(work, len(B), max(_BLOCK_ROWS, -(-len(B) // 8)), threads)
        return reduce(np.add, parts[1:], parts[0].astype(np.float64))

    def gram(A: NDArray[Any], ridge: float) -> Any:
        squares = total(lambda part: (block := A[part].astype(np.float64)).T @ block)
        return linalg.cho_factor(squares + ridge * np.eye(len(squares)))

    def regressions() -> tuple[Floats, Floats]:
        """The G-step and the F-step."""
        W = linalg.cho_solve(gram(B, _CLASSIFIER_RIDGE), total(lambda p: Y[p].T @ B[p]).T)
        return W, linalg.cho_solve(KK, total(lambda p: K[p].T @ B[p].astype(np.float32)))

    def update(W: Floats, P: Features, part: slice) -> None:
        B[part] = best_codes(Y[part], W, K[part] @ P)

    with task("Fitting codes", n_iter) as advance:
        KK = gram(K, _MAP_RIDGE)
        W, P = regressions()
        for _ in range(n_iter):
            map_slices(partial(update, W, P.astype(np.float32)), len(B), _BLOCK_ROWS, threads)
            W, P = regressions()
            advance(1)
    return B, W, P


def best_codes(Y: sparse.csr_array, W: Floats, F: NDArray[Any]) -> Signs:
    """The B-step: cyclic coordinate descent on `|Y - B W|^2 + nu |B - F|^2`, from B = 0."""
    Q = np.ascontiguousarray((Y @ W.T + _NU * F).T)
    coupling = W @ W.T
    np.fill_diagonal(coupling, 0)
    B = np.zeros_like(Q)
    for _ in range(_MAX_SWEEPS):
        before = B.copy()
        for k in range(len(B)):
            np.copysign(1, Q[k] - coupling[k] @ B, out=B[k])
        if np.array_equal(B, before):
            break
    return B.T.astype(np.int8)


def _centred_features(
    kernel: RBFMap, X: Rows, sample: NDArray[np.intp], threads: int
) -> tuple[RBFMap, Features]:
    """The kernel centred on the sampled rows, and their features."""
    K = np.empty((len(sample), len(kernel.anchors)), np.float32)

    def fill(part: slice) -> None:
        K[part] = kernel.features(X[sample[part]])

    map_slices(fill, len(K), _BLOCK_ROWS, threads)
    mean = K.mean(axis=0, dtype=np.float64)
    K -= mean
    return replace(kernel, mean=kernel.mean + mean), K


def _balanced_signs(n_rows: int, n_bits: int, rng: np.random.Generator) -> Signs:
    column = np.resize(np.array([1, -1], np.int8), n_rows)
    return np.column_stack([rng.permutation(column) for _ in range(n_bits)])


def _varying_bits(B: Signs) -> NDArray[np.intp]:
    """The columns that vary, repeated to fill the code."""
    varying = np.flatnonzero(B.min(axis=0) != B.max(axis=0))
    if not len(varying):
        raise ValueError("Every labelled row was given the same code. Use more bits.")
    return np.resize(varying, B.shape[1])
