"""Seeded models and rows for tests."""

import numpy as np

from halfhash import Model
from halfhash.bindings import HalfBits, KernelBits, LinearBits, SineBits, Spec

DTYPES = ["uint8", "int8", "int16", "float32"]


def half_model(n_features, n_bits, seed=0, **fields):
    pairs = np.random.default_rng(seed).integers(0, n_features, (n_bits, 2))
    pairs[-1, 0] = n_features - 1  # Kernels are most likely to go wrong at a row's end.
    return Model._from_spec(Spec.of(n_features, HalfBits(pairs), **fields))


def pixel_model(n_bits):
    return half_model(128, n_bits, front_end="pixels")


def _linear_bits(n_features, n_bits, rng, integer):
    weights = rng.integers(-128, 128, (n_bits, n_features))
    bias = -60 * weights.sum(axis=1) + rng.integers(-999, 999, n_bits)
    if integer:
        return LinearBits(weights.astype(np.int8), bias)
    return LinearBits(weights / 777, bias / 777)


def _sine_bits(n_features, n_bits, rng):
    shape = n_bits, rng.integers(1, 4)
    weights = rng.standard_normal((*shape, n_features)) / (60 * n_features**0.5)
    return SineBits(weights, rng.uniform(-2, 2, shape))


def _kernel_bits(n_features, n_bits, rng, n_anchors=None):
    anchors = rng.uniform(0, 255, (n_anchors or rng.integers(1, 70), n_features))
    weights = rng.standard_normal((n_bits, len(anchors)))
    return KernelBits(anchors, 1e-4 / n_features, weights, -0.25 * weights.sum(axis=1))


def linear_model(n_features, n_bits, seed=0, integer=False, **fields):
    bits = _linear_bits(n_features, n_bits, np.random.default_rng(seed), integer)
    return Model._from_spec(Spec.of(n_features, bits, **fields))


def sine_model(n_features, n_bits, seed=0):
    bits = _sine_bits(n_features, n_bits, np.random.default_rng(seed))
    return Model._from_spec(Spec.of(n_features, bits))


def kernel_model(n_features, n_bits, seed=0, n_anchors=None):
    bits = _kernel_bits(n_features, n_bits, np.random.default_rng(seed), n_anchors)
    return Model._from_spec(Spec.of(n_features, bits))


def mixed_model(n_features, n_bits, seed=0):
    rng = np.random.default_rng(seed)
    every = Spec.of(
        n_features,
        HalfBits(rng.integers(0, n_features, (n_bits, 2))),
        _linear_bits(n_features, n_bits, rng, integer=seed % 2 == 0),
        _sine_bits(n_features, n_bits, rng),
        _kernel_bits(n_features, n_bits, rng),
    )
    return Model._from_spec(every.take(rng.permutation(4 * n_bits)[:n_bits]))


MAKERS = {
    "half": half_model,
    "float": linear_model,
    "int8": lambda n_features, n_bits, seed=0: linear_model(n_features, n_bits, seed, True),
    "sine": sine_model,
    "kernel": kernel_model,
    "mixed": mixed_model,
}


def byte_rows(dtype, n_rows, n_features, seed=0):
    """Values near byte range. A wider type gets runs of unsigned, signed and other rows."""
    rng = np.random.default_rng(seed)
    rows = rng.integers(0, 256, (n_rows, n_features)).astype(np.float64)
    if np.dtype(dtype).itemsize == 1:
        return (rows + np.iinfo(dtype).min).astype(dtype)
    forms = np.repeat(rng.integers(0, 5, n_rows), rng.choice([1, 9], n_rows))[:n_rows]
    rows[forms == 2] -= 128
    rows[forms == 3, -1] = rng.choice([-1, 256])
    rows[forms == 4] *= 1.3
    return rows.astype(dtype)


def random_rows(dtype, n_rows, n_features, seed=0):
    """Values over the type's whole range, with many ties and extremes."""
    rng = np.random.default_rng(seed)
    shape = (n_rows, n_features)
    if np.dtype(dtype).kind == "f":
        info = np.finfo(np.float32)
        values = rng.standard_normal(shape) * 10.0 ** rng.integers(-3, 4, shape)
        special = [0.0, -0.0, 1.0, 1.0 + info.eps, info.max, info.min, info.tiny]
    else:
        info = np.iinfo(dtype)
        values = rng.integers(info.min, info.max, shape, endpoint=True)
        special = [0, 0, 1, 127, info.min, info.max]
    return np.where(rng.random(shape) < 0.3, rng.choice(special, shape), values).astype(dtype)


def related_codes(n_a, n_b, n_bytes, seed=0):
    """Two sets of codes with near copies, exact copies and complements among them."""
    rng = np.random.default_rng(seed)
    sources = rng.random((max(n_b // 2, 1), 8 * n_bytes)) < 0.5

    def draw(n):
        flips = rng.random((n, 8 * n_bytes)) < rng.choice([0, 0.02, 0.1, 0.3, 1], (n, 1))
        return np.packbits(sources[rng.integers(len(sources), size=n)] ^ flips, axis=1)

    return draw(n_a), draw(n_b)
