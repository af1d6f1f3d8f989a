"""Seeded rows and codes for tests of the index, and the plain scan that defines its answers."""

import functools

import numpy as np

import halfhash

NO_DISTANCE = 2**31 - 1
N_FEATURES = 24
# An index of FEW rows scans them all, and one of MANY has cells.
FEW, MANY = 300, 5_000


def clustered_codes(n_codes, n_bytes, seed=0):
    """Codes near the same 200 centres for any seed, with exact copies among them."""
    centres = np.random.default_rng(n_bytes).integers(0, 256, (200, n_bytes), np.uint8)
    rng = np.random.default_rng(seed)
    rates = rng.choice([0, 0.02, 0.05, 0.1, 0.15], (n_codes, 1))
    flips = rng.random((n_codes, 8 * n_bytes), np.float32) < rates
    return rng.choice(centres, n_codes) ^ np.packbits(flips, axis=1)


def clustered_rows(n_rows, seed=0):
    """Float32 rows near the same 60 centres for any seed, and not centred on the origin."""
    centres = np.random.default_rng(0).normal(0.5, 1, (60, N_FEATURES))
    rng = np.random.default_rng([1, seed])
    return rng.normal(rng.choice(centres, n_rows), 0.4).astype(np.float32)


@functools.cache
def trained(method, n_bits=24):
    return halfhash.train(clustered_rows(1500, seed=99), method=method, n_bits=n_bits)


def spread_ids(n_ids, seed=0):
    """Distinct ids of either sign, most of which need all 64 bits."""
    return np.random.default_rng(seed).integers(-(2**62), 2**62, n_ids)


def index_of(codes, ids=None):
    index = halfhash.Index(n_bytes=codes.shape[1])
    index.add_codes(codes, ids)
    return index


def ranked(codes, ids, query):
    """The distances and ids of every code, nearest first and then by id."""
    distances = np.bitwise_count(codes ^ query).sum(axis=1, dtype=np.int32)
    order = np.lexsort((ids, distances))
    return distances[order], np.asarray(ids, np.int64)[order]


def scan(codes, ids, queries, k):
    distances = np.full((len(queries), k), NO_DISTANCE, np.int32)
    nearest = np.full((len(queries), k), -1, np.int64)
    n_found = min(k, len(codes))
    for q, query in enumerate(queries):
        distances[q, :n_found], nearest[q, :n_found] = (a[:k] for a in ranked(codes, ids, query))
    return distances, nearest


def scan_within(codes, ids, queries, radius):
    every = (ranked(codes, ids, query) for query in queries)
    distances, found = zip(*((d[d <= radius], i[d <= radius]) for d, i in every), strict=True)
    return np.cumsum([0, *map(len, found)]), np.concatenate(distances), np.concatenate(found)


def assert_same(found, expected):
    """Two results of `search` or `within` hold the same arrays."""
    for left, right in zip(found, expected, strict=True):
        np.testing.assert_array_equal(left, right, strict=True)


def recall(found, true):
    return (found[:, :, None] == true[:, None, :]).any(axis=1).mean()
