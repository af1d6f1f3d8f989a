"""The mean-centred training rows, computed in float64 one block at a time."""

from collections.abc import Callable, Iterator
from functools import reduce
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from halfhash._threads import map_slices
from halfhash.bindings import Rows

Floats = NDArray[np.float64]
T = TypeVar("T")

_BLOCK_VALUES = 1 << 20
# Within these bounds a float32 projection neither overflows nor underflows.
_MIN_SPREAD, _MAX_VALUE = 1e-30, 1e30
# float32 has 24 bits. A mean this many times the spread leaves 5 of them to tell rows apart.
_MAX_OFFSET = 2.0**19


class CentredRows:
    """The training rows minus their mean.

    The block size depends only on the data's shape, and blocks are summed in order, so `threads`
    does not change any result.

    Rows that no float32 projection could tell apart are refused.
    """

    def __init__(self, X: Rows, threads: int) -> None:
        self.X, self.threads = X, threads
        self.n_rows, self.n_features = X.shape
        self._step = min(max(_BLOCK_VALUES // self.n_features, 128), 4096)
        lows, highs = X.min(axis=0), X.max(axis=0)
        self.low, self.high = float(lows.min()), float(highs.max())
        self.varies: NDArray[np.bool_] = lows != highs
        self.mean: Floats = np.where(self.varies, X.mean(axis=0, dtype=np.float64), lows)
        self.variance = self.sum(lambda block: np.square(block).sum(axis=0)) / self.n_rows
        self.is_integral = X.dtype.kind != "f" or all(
            self._map(lambda part: np.array_equal(X[part], np.rint(X[part])))
        )
        self._check_spread()

    def map(self, work: Callable[[Floats], T]) -> Iterator[T]:
        """The result of `work` for each block of centred rows, in order."""
        return self._map(lambda part: work(self.X[part] - self.mean))

    def sum(self, work: Callable[[Floats], Floats]) -> Floats:
        return reduce(np.add, self.map(work))

    def product(self, matrix: Floats) -> Floats:
        """X'M, for a matrix with one row per training row."""
        return reduce(np.add, self._map(lambda part: (self.X[part] - self.mean).T @ matrix[part]))

    def _map(self, work: Callable[[slice], T]) -> Iterator[T]:
        # A few blocks at a time, since a result may be as large as a covariance matrix.
        batch_rows = self._step * self.threads

        def results(first: int) -> list[T]:
            return map_slices(
                lambda part: work(slice(first + part.start, first + part.stop)),
                min(batch_rows, self.n_rows - first),
                self._step,
                self.threads,
            )

        for first in range(0, self.n_rows, batch_rows):
            yield from results(first)

    def _check_spread(self) -> None:
        if not self.varies.any():
            found = "There is 1 sample" if self.n_rows == 1 else "All the rows are the same"
            raise ValueError(f"{found}. A projection needs at least two rows that differ.")
        spread = float(np.sqrt(self.variance.sum()))
        offset = float(np.linalg.norm(self.mean[self.varies]))
        if (largest := max(-self.low, self.high)) > _MAX_VALUE:
            raise ValueError(
                f"The features reach {largest:.3g}, where float32 sums may overflow. "
                f"Scale them to below {_MAX_VALUE:g}."
            )
        if spread < _MIN_SPREAD:
            raise ValueError(
                f"The rows differ by about {spread:.3g}, which float32 products would lose. "
                f"Scale them to above {_MIN_SPREAD:g}."
            )
        if offset > _MAX_OFFSET * spread:
            raise ValueError(
                f"The rows differ by about {spread:.3g} and lie {offset:.3g} from zero, so float32 "
                "rounding would decide the bits. Subtract each feature's offset first."
            )
