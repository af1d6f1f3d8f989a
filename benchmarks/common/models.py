"""Seeded random models. Encoding time depends on a model's size, and hardly on its training."""

import numpy as np

from halfhash import Model
from halfhash.bindings import HalfBits, KernelBits, LinearBits, SineBits, Spec


def half_model(n_features: int, n_bits: int) -> Model:
    pairs = np.random.default_rng(0).integers(0, n_features, (n_bits, 2))
    pairs[-1, 0] = n_features - 1  # So that the whole row is in use.
    return Model._from_spec(Spec.of(n_features, HalfBits(pairs)))


def int8_model(n_features: int, n_bits: int) -> Model:
    weights = np.random.default_rng(0).integers(-128, 128, (n_bits, n_features))
    bits = LinearBits(weights.astype(np.int8), -60 * weights.sum(axis=1))
    return Model._from_spec(Spec.of(n_features, bits))


def float_model(n_features: int, n_bits: int) -> Model:
    weights = np.random.default_rng(0).standard_normal((n_bits, n_features))
    return Model._from_spec(Spec.of(n_features, LinearBits(weights, np.zeros(n_bits))))


def sine_model(n_features: int, n_bits: int, n_sines: int) -> Model:
    rng = np.random.default_rng(0)
    weights = rng.standard_normal((n_bits, n_sines, n_features)) / (60 * n_features**0.5)
    bits = SineBits(weights, rng.uniform(-2, 2, (n_bits, n_sines)))
    return Model._from_spec(Spec.of(n_features, bits))


def rbf_model(n_features: int, n_bits: int, n_anchors: int) -> Model:
    rng = np.random.default_rng(0)
    anchors = rng.uniform(0, 255, (n_anchors, n_features))
    weights = rng.standard_normal((n_bits, n_anchors))
    bits = KernelBits(anchors, 1e-4 / n_features, weights, -0.25 * weights.sum(axis=1))
    return Model._from_spec(Spec.of(n_features, bits))
