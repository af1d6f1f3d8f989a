"""Bayesian Supervised Hashing (Hu, Chen, Lu and Zhang). Equation numbers are the paper's."""

import warnings
from dataclasses import replace
from typing import Any, Literal

import numpy as np

from halfhash._progress import task
from halfhash._threads import map_slices
from halfhash.bindings import Indices, Model, Rows, Spec
from halfhash.trainer._labels.labels import Labels
from halfhash.trainer._labels.similarity import TagSets
from halfhash.trainer._linalg.centred import Floats
from halfhash.trainer._linalg.hyperplanes import Weights
from halfhash.trainer._parameters import Seed, check_choice, check_count, sample_rows
from halfhash.trainer._selection.candidates import PackedBits
from halfhash.trainer._selection.ranking import select_by_ranking
from halfhash.trainer._two_step import TwoStep

Order = Literal["rank", "ard", "none"]

_HYPERPRIOR = 2e-3  # a and b, which make every gamma 1 at the start
_BLOCK_VALUES = 1 << 18
_BAND = 8
_ORDER_TRIPLETS = 30_000


class BSH(TwoStep):
    """Linear bits fitted to codes that variational Bayes infers from which rows are similar.

    This is `bsh`: Algorithm 1 of the BSH paper with its two iterations and its sampled columns.
    It departs from the paper in these ways:

    - Equation 23 is the optimum of the bound, `tr(E[uu'] E[vv'])`, not a product of traces.
    - The ridge regression is onto the rounded codes, not the means, which ranks held-out rows
      better. Its penalty is chosen by generalised cross-validation.
    - Bits are ordered for Hamming ranking, since ARD's order is no better than chance.
    - With int8 weights the features keep their common scale, and are only centred.

    Parameters
    ----------
    order : "rank", "ard" or "none"
        The order of the bits, and so what `Model.truncate` keeps: chosen as by `half-rank`, by
        rising gamma as in the paper, or as learned. The bits themselves are the same.
    n_columns : int
        Number of rows sampled as columns of the similarity matrix: the paper's m.
    random_state : int, RandomState, Generator or None
        Seed of the initialisation, the columns and k-means. None draws a new seed.

    Attributes
    ----------
    codes_ : uint8 array of shape (rows, n_bytes)
        The learned codes of the training rows. They make a better database than encoded rows.
    gamma_ : array of shape (n_bits,)
        Each bit's expected ARD precision, in the model's order.

    Examples
    --------
    >>> X = np.random.default_rng(0).random((100, 16))
    >>> bsh = BSH(n_bits=8).fit(X, X[:, :4].argmax(axis=1))
    >>> len(np.unique(bsh.codes_))
    4
    """

    _method = "bsh"

    def __init__(
        self,
        n_bits: int = 128,
        *,
        order: Order = "rank",
        n_columns: int = 1_000,
        n_clusters: int | None = None,
        weights: Weights = "auto",
        random_state: Seed = 0,
        n_jobs: int | None = None,
    ) -> None:
        super().__init__(n_bits, random_state=random_state, n_jobs=n_jobs)
        self.order = order
        self.n_columns = n_columns
        self.n_clusters = n_clusters
        self.weights = weights

    def _learn(self, X: Rows, y: Any, rng: np.random.Generator, threads: int) -> Spec:
        check_count("n_columns", self.n_columns)
        check_choice("order", self.order, Order)
        spec = super()._learn(X, y, rng, threads)
        per_bit = {"gamma": [float(f"{gamma:.6g}") for gamma in self.gamma_]}
        return replace(spec, training={**spec.training, "per_bit": per_bit})

    def _latent(self, sets: TagSets, rng: np.random.Generator, threads: int) -> Floats:
        columns = sets.set_of_row[sample_rows(len(sets.rows), self.n_columns, rng)]
        _warn_of_unseen_labels(sets, columns)
        start = rng.standard_normal((len(columns), self.n_bits))
        means, self.gamma_ = infer(sets, columns, start, threads)
        return means[sets.set_of_row]

    def _order_bits(
        self, spec: Spec, X: Rows, labels: Labels, rng: np.random.Generator, threads: int
    ) -> Indices:
        order = np.argsort(self.gamma_) if self.order == "ard" else np.arange(self.n_bits)
        if self.order == "rank":
            bits = PackedBits(Model._from_spec(spec).encode(X, n_jobs=threads), self.n_bits)
            order = select_by_ranking(
                bits, labels, self.n_bits, n_triplets=_ORDER_TRIPLETS, rng=rng, threads=threads
            )
        self.gamma_ = self.gamma_[order]
        return order


def infer(sets: TagSets, columns: Indices, start: Floats, threads: int) -> tuple[Floats, Floats]:
    """Algorithm 1: the posterior mean for each tag set, and E[gamma].

    `columns` are the sampled rows' sets, and `start` their random means. Every xi starts at 0, so a
    row's posterior depends on its tag set alone, and after the first iteration all share one
    covariance. The second iteration's covariances are computed in blocks and not stored.
    """
    n_columns, n_bits = start.shape
    counts, step = sets.counts, max(1, _BLOCK_VALUES // n_columns)

    # lambda(0) = -1/8, E[Gamma] = I, and each column's covariance is I.
    shared = np.linalg.inv((1 + n_columns / 4) * np.eye(n_bits) + start.T @ start / 4)
    first = np.concatenate(
        map_slices(
            lambda part: _evidence(sets, part, columns, start) @ shared, len(sets), step, threads
        )
    )
    prior = np.diag(
        _gamma(counts.sum(), counts @ np.square(first) + counts.sum() * shared.diagonal())
    )
    V = first[columns]

    def second_iteration(part: slice) -> Floats:
        """Replaces the means in place, and returns their terms of equation 28."""
        weights = -2 * _lambda(_xi(first[part], shared, start))
        covariances = _covariances(prior, weights, V, shared)
        first[part] = np.einsum("sij,sj->si", covariances, _evidence(sets, part, columns, V))
        squares = np.square(first[part]) + covariances.diagonal(axis1=1, axis2=2)
        advance(len(squares))
        return np.asarray(counts[part] @ squares)

    # A block's covariances take the same memory at any length of code.
    step = max(1, min(step, 4 * _BLOCK_VALUES // n_bits**2))
    with task("Inferring codes", len(sets)) as advance:
        squares = np.sum(map_slices(second_iteration, len(sets), step, threads), axis=0)
    return first, _gamma(counts.sum(), squares)


def _evidence(sets: TagSets, part: slice, columns: Indices, V: Floats) -> Floats:
    """The sum in equation 32, for each tag set in `part`."""
    return np.asarray((sets.similar(part, columns) - 0.5) @ V)


def _covariances(prior: Floats, weights: Floats, V: Floats, covariance_of_v: Floats) -> Floats:
    """Equation 33 for each row of `weights`, which is -2 lambda.

    The sums over the columns are one matrix product, taken a band of the triangle at a time.
    """
    sums = np.empty((len(weights), *prior.shape))
    for top in range(0, len(prior), _BAND):
        outer = V[:, top : top + _BAND, None] * V[:, None, top:]
        band = (weights @ outer.reshape(len(V), -1)).reshape(-1, *outer.shape[1:])
        sums[:, top : top + _BAND, top:] = band
        sums[:, top:, top : top + _BAND] = band.transpose(0, 2, 1)
    sums += prior + weights.sum(axis=1)[:, None, None] * covariance_of_v
    return np.asarray(np.linalg.inv(sums))


def _xi(means: Floats, covariance: Floats, V: Floats) -> Floats:
    """Equation 23, as the square root of tr(E[uu'] E[vv']), while each v has covariance I."""
    of_u = np.square(means).sum(axis=1) + np.trace(covariance)
    return np.asarray(
        np.sqrt(of_u[:, None] + (V @ covariance * V).sum(axis=1) + (means @ V.T) ** 2)
    )


def _lambda(xi: Floats) -> Floats:
    """Equation 10. xi is positive, because it includes the trace of a covariance."""
    return -np.tanh(xi / 2) / (4 * xi)


def _gamma(n_rows: int, squares: Floats) -> Floats:
    """Equations 25 to 27, given the sums of equation 28."""
    return (_HYPERPRIOR + n_rows / 2) / (_HYPERPRIOR + squares / 2)


def _warn_of_unseen_labels(sets: TagSets, columns: Indices) -> None:
    seen = sets.tags[columns].sum(axis=0) > 0
    unseen = (sets.tags @ seen == 0) & (sets.tags.sum(axis=1) > 0)
    if (share := sets.counts[unseen].sum() / len(sets.rows)) > 0.5:
        warnings.warn(
            f"{share:.0%} of the rows share no label with the {len(columns):,} sampled ones, so "
            "they all learn one code. For many small classes use half-rank, or raise n_columns.",
            stacklevel=7,
        )
