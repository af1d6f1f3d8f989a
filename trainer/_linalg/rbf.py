"""The RBF features of the kernel methods: anchors, bandwidth and centring."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.distance import pdist

from halfhash._threads import map_slices
from halfhash.bindings import KernelBits, Rows, check_weights_size
from halfhash.trainer._linalg.centred import Floats
from halfhash.trainer._memory import MemoryEstimate, advice_to_lower
from halfhash.trainer._parameters import check_count, sample_rows

# Training holds matrices of anchors x anchors, and encoding visits every anchor for every row.
_MAX_ANCHORS = 4096
_ROWS_FOR_MEAN = 10_000
# The runtime squares distances in float32, whose range ends near 1e-38 and 1e38.
_MIN_DISTANCE, _MAX_DISTANCE = 1e-15, 1e15


@dataclass(frozen=True, eq=False)
class RBFMap:
    """The features `exp(-gamma * |x - anchors|^2) - mean`."""

    anchors: NDArray[np.float32]  # (anchors, features)
    gamma: float
    mean: Floats  # (anchors,)

    @classmethod
    def of(cls, X: Rows, n_anchors: int, rng: np.random.Generator, n_bits: int = 0) -> Self:
        """At most `n_anchors` distinct random rows. The mean is over at most 10,000 rows.

        Give `n_bits` if each will use every anchor, so that too large a model is refused now.
        """
        check_count("n_anchors", n_anchors, minimum=2)
        if n_anchors > _MAX_ANCHORS:
            raise ValueError(f"n_anchors is {n_anchors:,}. Give {_MAX_ANCHORS:,} or fewer.")
        anchors = _distinct_rows(X, n_anchors, rng)
        if n_bits:
            check_weights_size(anchors.nbytes + 4 * int(n_bits) * (len(anchors) + 1), n_bits)
        gamma = _gamma(anchors)
        sample = X[sample_rows(len(X), _ROWS_FOR_MEAN, rng)]
        return cls(anchors, gamma, _rbf(sample, anchors, gamma).mean(axis=0))

    def features(self, X: Rows) -> Floats:
        """The centred features, of shape (rows, anchors)."""
        return _rbf(X, self.anchors, self.gamma) - self.mean

    def bits(self, weights: Floats) -> KernelBits:
        """Bit k is `features(x) @ weights[k] > 0`."""
        # The bias comes from the weights as stored, so that their rounding cancels in the mean.
        stored = weights.astype(np.float32)
        return KernelBits(self.anchors, self.gamma, stored, -(stored @ self.mean))


def _distinct_rows(X: Rows, count: int, rng: np.random.Generator) -> NDArray[np.float32]:
    found: dict[bytes, NDArray[np.float32]] = {}
    for index in rng.permutation(len(X)):
        row = X[index].astype(np.float32) + np.float32(0)  # Adding 0 turns -0 into 0.
        found[row.tobytes()] = row
        if len(found) == count:
            break
    if len(found) < 2:
        raise ValueError(
            f"Every row is the same (n_samples={len(X)}). A kernel method needs rows that differ."
        )
    return np.array(list(found.values()))


def _gamma(anchors: NDArray[np.float32]) -> float:
    """1 / (2 sigma^2), where sigma is the median distance between anchors, as a float32."""
    sigma = np.median(pdist(anchors.astype(np.float64)))
    if not _MIN_DISTANCE <= sigma <= _MAX_DISTANCE:
        raise ValueError(
            f"Rows are typically {sigma:.1e} apart, and a kernel in float32 needs "
            f"{_MIN_DISTANCE:.0e} to {_MAX_DISTANCE:.0e}. Scale the features."
        )
    return float(np.float32(0.5 / sigma**2))


def _rbf(X: Rows, anchors: NDArray[np.float32], gamma: float) -> Floats:
    # Subtracting the anchors' median avoids cancellation in |x|^2 - 2 x.a + |a|^2.
    origin = np.median(anchors.astype(np.float64), axis=0)
    centres = anchors - origin
    lengths = (centres**2).sum(axis=1)

    def block(part: slice) -> Floats:
        rows = X[part] - origin
        squares = (rows**2).sum(axis=1, keepdims=True) - 2 * (rows @ centres.T) + lengths
        return np.asarray(np.exp(-gamma * squares.clip(0)))

    return np.concatenate(map_slices(block, len(X), 1024, 1))


def rbf_memory(n_rows: int, max_rows: int, n_anchors: int) -> MemoryEstimate:
    """Three float64 copies of a sample's features, and a few square matrices over the anchors."""
    sampled, anchors = min(int(max_rows), n_rows), min(int(n_anchors), n_rows)
    return {
        advice_to_lower("max_rows"): 24 * sampled * anchors,
        advice_to_lower("n_anchors"): 32 * anchors**2,
    }
