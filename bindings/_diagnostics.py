"""Aids to inspecting a model: the balance of its bits, and rows to test or time it on."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from halfhash._threads import map_slices, thread_count
from halfhash.bindings._model import Model, check_model
from halfhash.bindings._native.encoder import Rows
from halfhash.bindings._rows import as_rows


def bit_balance(model: Model, X: ArrayLike, *, n_jobs: int | None = None) -> NDArray[np.float64]:
    """Each bit's fraction of ones over `X`. 0.5 is balanced, and 0 or 1 is a constant bit."""
    check_model(model)
    codes = np.atleast_2d(model.encode(X, n_jobs=n_jobs))
    if not len(codes):
        raise ValueError("There are no rows to count bits in. At least one is needed.")

    def ones(part: slice) -> NDArray[np.uint16]:
        bits = np.unpackbits(codes[part], axis=1, count=model.n_bits, bitorder="little")
        return np.asarray(bits.sum(axis=0, dtype=np.uint16))

    counts = map_slices(ones, len(codes), 4096, thread_count(n_jobs))
    return np.asarray(np.sum(counts, axis=0, dtype=np.int64) / len(codes))


def random_rows(model: Model, count: int) -> Rows:
    """Uniform rows in the training range. They are integers if the training values seem to be."""
    low, high = model._spec.value_range or (0, 255)
    values = np.random.default_rng(0).uniform(low, high, (count, model.n_features))
    # Floats that were scaled to [0, 1] or [-1, 1] have integer bounds too.
    is_integral = low % 1 == high % 1 == 0 and 2 < high - low < 1 << 16
    return as_rows(values.round().astype(np.int64) if is_integral else values)
