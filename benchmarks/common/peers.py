"""What halfhash is timed against. Each function sets a peer up and returns the work to time.

A peer is given the same array as halfhash, so one that needs floats pays to convert bytes.
"""

from collections.abc import Callable

import faiss
import numpy as np
from numpy.typing import NDArray

from halfhash.bindings import Rows
from halfhash.evaluation import Projection

Encoding = Callable[[], NDArray[np.uint8]]


def faiss_lsh(rows: Rows, n_bits: int) -> Encoding:
    """IndexLSH with its rotation, without which it only thresholds the first features."""
    rotate_data, train_thresholds = True, False
    index = faiss.IndexLSH(rows.shape[1], n_bits, rotate_data, train_thresholds)
    return lambda: index.sa_encode(rows)


def numpy_projection(rows: Rows, n_bits: int) -> Encoding:
    """A float32 product and `packbits`, in blocks that stay in the cache."""
    projection = Projection(rows.shape[1], n_bits)
    return lambda: projection.encode(rows)


ENCODERS = {"FAISS IndexLSH": faiss_lsh, "NumPy product": numpy_projection}
