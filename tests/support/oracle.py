"""The definition of each kind of bit in plain NumPy. It shares no arithmetic with the runtime."""

import numpy as np
from scipy.spatial.distance import cdist

EPSILON = 2.0**-23


def _half(group, X):
    return X[:, group.pairs[:, 0]] > X[:, group.pairs[:, 1]], False


def _projection(weights, bias, X):
    """The sums, and the margin of docs/reference/formats.md."""
    weights, bias = weights.astype(np.float64), bias.astype(np.float64)
    size = np.tensordot(abs(X), abs(weights), (1, -1)) + abs(bias)
    return np.tensordot(X, weights, (1, -1)) + bias, (X.shape[1] + 2) * EPSILON * size


def _linear(group, X):
    sums, margin = _projection(group.weights, group.bias, X)
    in_range = ((X >= 0) & (X <= 255)).all(axis=1) | ((X >= -128) & (X <= 127)).all(axis=1)
    exact = group.is_integer & in_range & (np.floor(X) == X).all(axis=1)
    return sums > 0, (abs(sums) < margin) & ~exact[:, None]


def _sine(group, X):
    sums, margin = _projection(group.weights, group.bias, X)
    gaps = abs(sums - sums.round())
    signs = np.sign(np.sin(np.pi * sums)) * (gaps > 0)
    return signs.prod(axis=2) > 0, (gaps < margin).any(axis=2)


def _kernel(group, X):
    weights, bias = group.weights.astype(np.float64), group.bias.astype(np.float64)
    y = group.gamma * cdist(X, group.anchors, "sqeuclidean")
    m, d = group.anchors.shape
    errors = EPSILON * np.exp(-y) * (m + 8 + (d + 8) * y) + 2.0**-124
    sums = np.exp(-y) @ weights.T + bias
    return sums > 0, abs(sums) < errors @ abs(weights).T + (m + 8) * EPSILON * abs(bias)


def judge(spec, X):
    """For each bit of each row: its value, and whether it lies within the margin."""
    X = np.asarray(X, np.float64)
    values, doubtful = np.zeros((2, len(X), spec.n_bits), bool)
    for group in spec.groups:
        definition = {"half": _half, "linear": _linear, "sine": _sine, "kernel": _kernel}[
            group.name
        ]
        places = spec.positions(group)
        with np.errstate(invalid="ignore"):
            values[:, places], doubtful[:, places] = definition(group, X)
    return values, doubtful


def bits(spec, X):
    """One 0/1 column for each bit of the code."""
    return judge(spec, X)[0]


def assert_agrees(spec, X, codes):
    """`codes` are the definition's, apart from bits within the margin, of which there are few."""
    values, doubtful = judge(spec, X)
    assert codes.shape == (len(values), (spec.n_bits + 7) // 8)
    found = np.unpackbits(codes, axis=1, bitorder="little")
    assert not found[:, spec.n_bits :].any(), "padding is not zero"
    assert doubtful.sum() <= 4 + 0.25 * doubtful.size, "the margin leaves little to test"
    wrong = (found[:, : spec.n_bits] != values) & ~doubtful
    assert not wrong.any(), f"wrong (row, bit): {np.argwhere(wrong)[:8].tolist()}"


def encode(spec, X):
    return np.packbits(bits(spec, X), axis=1, bitorder="little")


def distances(a, b):
    return np.unpackbits(a[:, None] ^ b[None], axis=2).sum(axis=2, dtype=int)


def ranked(a, b):
    """For each code of `a`, [query, index, distance] for every code of `b`, nearest first."""
    return [
        [[q, i, d] for d, i in sorted((d, i) for i, d in enumerate(row))]
        for q, row in enumerate(distances(a, b).tolist())
    ]


def knn(a, b, k):
    return [
        hit for q, row in enumerate(ranked(a, b)) for hit in [*row, *[[q, -1, 2**31 - 1]] * k][:k]
    ]


def within(a, b, radius):
    return [hit for row in ranked(a, b) for hit in row if hit[2] <= radius]


def match(a, b, per_mille, max_distance, mutual):
    back = ranked(b, a)
    return [
        [q, i, d]
        for (q, i, d), *others in filter(None, ranked(a, b))
        if d <= max_distance
        and (not per_mille or not others or 1000 * d < per_mille * others[0][2])
        and (not mutual or back[i][0][1] == q)
    ]
