"""The yardstick for coding time: a random projection through NumPy's BLAS."""

import numpy as np
from numpy.typing import NDArray

from halfhash.bindings import Rows

# A block's floats and products stay in the cache, which a whole batch's would not.
_BLOCK_ROWS = 2_048


class Projection:
    """Bit k is `x @ weights[:, k] > 0`, in float32."""

    def __init__(self, n_features: int, n_bits: int) -> None:
        self.weights = np.random.default_rng(0).random((n_features, n_bits), np.float32)
        self.weights -= 0.5

    def encode(self, rows: Rows) -> NDArray[np.uint8]:
        starts = range(0, len(rows), _BLOCK_ROWS)
        return np.concatenate([self.encode_block(rows[i : i + _BLOCK_ROWS]) for i in starts])

    def encode_block(self, rows: Rows) -> NDArray[np.uint8]:
        """The codes of a few rows, or of one 1-D row."""
        products = rows.astype(np.float32, copy=False) @ self.weights
        return np.packbits(products > 0, axis=-1, bitorder="little")
