"""BRE: kernel bits whose Hamming distances reconstruct given distances."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.distance import pdist

from halfhash._progress import task
from halfhash.bindings import Indices, Rows, Spec
from halfhash.trainer._base import Hasher
from halfhash.trainer._labels.labels import Labels
from halfhash.trainer._labels.similarity import SimilaritySample
from halfhash.trainer._linalg.centred import Floats
from halfhash.trainer._linalg.rbf import RBFMap, rbf_memory
from halfhash.trainer._memory import MemoryEstimate
from halfhash.trainer._parameters import Seed, check_count, sample_rows

Bit = NDArray[np.bool_]

_ANCHORS_PER_BIT = 50
_PAIRS_PER_ROW = 32
# Thresholds closer than this, for weights of length 1, are equal in float32.
_MIN_GAP = 1e-5


class BRE(Hasher):
    """Binary Reconstructive Embeddings (Kulis and Darrell, NIPS 2009).

    It minimises the sum of `(target - Hamming distance / n_bits)^2` over sampled pairs of rows.
    Each bit is a weighted sum over 50 anchors, with random initial weights. A sweep of coordinate
    descent sets one random weight of each bit to its exact optimum.

    Without labels it needs no clusters: rows are centred and scaled to length 1, and a random
    pair's target is its squared distance over the largest. With labels it learns from the labelled
    rows: the target is 0 for two that share a class or a tag, and otherwise 1.

    It follows the method's MATLAB program, `BRE.m`, and its demo, with these departures:

    - The kernel is an RBF, not linear after PCA, with sigma the median distance between anchors.
      It is centred over the rows and over a bit's anchors, which replaces centring the data.
    - Bits draw their anchors from one pool of `n_anchors`, to keep the model small.
    - There are 32 pairs for each row, not 5% of the rows. With labels, half of the pairs are
      similar if there are enough, and rows are sampled in groups of eight from one class.
    - It stops after `n_iter` sweeps, not when a sweep gains little.

    Parameters
    ----------
    max_rows : int
        Maximum number of rows to learn from. Memory grows with its square.
    n_iter : int
        Number of sweeps over the bits.
    random_state : int, RandomState, Generator or None
        Seed of the samples and the initial weights. None draws a new seed.
    n_jobs : int or None
        Number of threads for encoding. None uses every core. The model does not depend on it.

    Examples
    --------
    >>> X = np.random.default_rng(0).normal(size=(100, 4))
    >>> BRE(n_bits=8).fit_transform(X).shape
    (100, 8)
    """

    _method = "bre"

    def __init__(
        self,
        n_bits: int = 128,
        *,
        n_anchors: int = 300,
        max_rows: int = 1000,
        n_iter: int = 100,
        random_state: Seed = 0,
        n_jobs: int | None = None,
    ) -> None:
        super().__init__(n_bits, random_state=random_state, n_jobs=n_jobs)
        self.n_anchors = n_anchors
        self.max_rows = max_rows
        self.n_iter = n_iter

    def _estimate_memory(self, n_rows: int, n_features: int) -> MemoryEstimate:
        return rbf_memory(n_rows, self.max_rows, self.n_anchors)

    def _learn(self, X: Rows, y: Any, rng: np.random.Generator, threads: int) -> Spec:
        check_count("max_rows", self.max_rows, minimum=2)
        check_count("n_iter", self.n_iter, minimum=0)
        kernel = RBFMap.of(X, self.n_anchors, rng)
        if y is None:
            rows, record = X[sample_rows(len(X), self.max_rows, rng)], {}
            pairs = metric_pairs(rows, rng)
        else:
            labels = Labels.of(X, y, None, rng)
            similarity = SimilaritySample.of(labels, self.max_rows, rng)
            rows, record = X[similarity.rows], labels.record()
            pairs = labelled_pairs(similarity, rng)
        weights = fit_weights(kernel.features(rows), pairs, self.n_bits, self.n_iter, rng)
        # `take` drops the anchors that no bit drew.
        bits = kernel.bits(weights).take(np.arange(self.n_bits))
        return Spec.of(X.shape[1], bits, training=record | {"n_pairs": len(pairs.targets)})


@dataclass(frozen=True, eq=False)
class Pairs:
    """Rows `first[k]` and `second[k]` have the target distance `targets[k]`, from 0 to 1."""

    first: Indices
    second: Indices
    targets: Floats

    def split_by(self, bit: Bit) -> Bit:
        return np.asarray(bit.take(self.first) != bit.take(self.second))


def metric_pairs(rows: Rows, rng: np.random.Generator) -> Pairs:
    centred = rows - rows.mean(axis=0, dtype=np.float64)
    lengths = np.linalg.norm(centred, axis=1, keepdims=True)
    distances = pdist(centred / np.where(lengths > 0, lengths, 1), "sqeuclidean")
    first, second = np.triu_indices(len(rows), 1)
    chosen = sample_rows(len(distances), _PAIRS_PER_ROW * len(rows), rng)
    return Pairs(first[chosen], second[chosen], distances[chosen] / (distances.max() or 1))


def labelled_pairs(similarity: SimilaritySample, rng: np.random.Generator) -> Pairs:
    groups = similarity.groups
    first, second = np.triu_indices(len(groups), 1)
    similar = similarity.similar[groups[first], groups[second]]
    kinds = np.flatnonzero(similar), np.flatnonzero(~similar)
    max_each = _PAIRS_PER_ROW // 2 * len(groups)
    chosen = np.concatenate([rng.permutation(kind)[:max_each] for kind in kinds])
    return Pairs(first[chosen], second[chosen], np.where(similar[chosen], 0.0, 1.0))


def fit_weights(
    features: Floats, pairs: Pairs, n_bits: int, n_iter: int, rng: np.random.Generator
) -> Floats:
    """Coordinate descent. The result, of shape (bits, anchors), has rows that sum to 0."""
    columns = np.ascontiguousarray(features.T)
    size = min(_ANCHORS_PER_BIT, len(columns))
    anchors = np.array([rng.choice(len(columns), size, replace=False) for _ in range(n_bits)])
    centres = np.array([columns[drawn].mean(axis=0) for drawn in anchors])
    W = rng.normal(size=(n_bits, size))
    sums = np.array([(w - w.mean()) @ columns[drawn] for w, drawn in zip(W, anchors, strict=True)])
    # Each pair's target minus its Hamming distance, in bits.
    errors = n_bits * pairs.targets - sum(pairs.split_by(row > 0) for row in sums)
    with task("Fitting bits", n_iter) as advance:
        for _ in range(n_iter):
            for p, q in enumerate(rng.integers(size, size=n_bits)):
                length = np.linalg.norm(W[p] - W[p].mean())
                W[p] /= length
                sums[p] /= length
                slopes = columns[anchors[p, q]] - centres[p]
                errors += pairs.split_by(sums[p] > 0)
                change = best_change(sums[p], slopes, pairs, errors)
                W[p, q] += change
                sums[p] += change * slopes
                errors -= pairs.split_by(sums[p] > 0)
            advance(1)
    weights = np.zeros((n_bits, len(columns)))
    np.put_along_axis(weights, anchors, W - W.mean(axis=1, keepdims=True), axis=1)
    return weights


def best_change(sums: Floats, slopes: Floats, pairs: Pairs, errors: Floats) -> float:
    """The t that minimises the cost of the bit `sums + t * slopes > 0`, given the other bits."""
    cuts = thresholds(sums, slopes)
    order = np.argsort(cuts, kind="stable")
    initial_bit = np.where(slopes == 0, sums > 0, slopes < 0)
    costs = interval_costs(order, initial_bit, pairs, errors)
    cuts = cuts[order[: np.count_nonzero(slopes)]]
    if not len(cuts):
        return 0.0
    edges = np.concatenate([[min(cuts[0], 0) - 1], cuts, [max(cuts[-1], 0) + 1]])
    open_costs = np.where(np.diff(edges) > _MIN_GAP, costs[: len(cuts) + 1], np.inf)
    best = np.argmin(open_costs)
    if open_costs[best] >= costs[np.searchsorted(cuts, 0)]:
        return 0.0
    # Take the interval's midpoint, or stay near its closer end, so that no weight dominates.
    low, high = edges[best], edges[best + 1]
    return float(np.clip(0, low + (margin := min(high - low, 1) / 2), high - margin))


def thresholds(sums: Floats, slopes: Floats) -> Floats:
    """The change of the weight at which each row's bit flips, or infinity."""
    cuts = np.full(len(sums), np.inf)
    np.divide(-sums, slopes, out=cuts, where=slopes != 0)
    return cuts


def interval_costs(order: Indices, bit: Bit, pairs: Pairs, errors: Floats) -> Floats:
    """Entry k is how the sum of squared errors changes when rows `order[:k]` of `bit` flip."""
    rank = np.empty(len(order), np.int32)
    rank[order] = np.arange(len(order))
    # Splitting a pair adds (e - 1)^2 - e^2. Its earlier row toggles that, and its later undoes it.
    first_is_earlier = rank.take(pairs.first) < rank.take(pairs.second)
    steps = (1 - 2 * errors) * ((first_is_earlier != pairs.split_by(bit)) * 2.0 - 1)
    by_row = np.bincount(pairs.first, steps, len(bit)) - np.bincount(pairs.second, steps, len(bit))
    return np.concatenate([[0], np.cumsum(by_row[order])])
