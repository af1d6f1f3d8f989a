"""The HALF tests `x[i] > x[j]` of a feature count. A tie gives 0, so (j, i) is another test."""

import numpy as np

from halfhash.bindings import Indices


def count_tests(n_features: int) -> int:
    return n_features * (n_features - 1)


def check_enough_tests(n_features: int, n_bits: int) -> None:
    if n_bits > count_tests(n_features):
        raise ValueError(
            f"{n_bits:,} bits were asked for, and {n_features} feature(s) allow only "
            f"{count_tests(n_features):,} different comparisons. Use fewer bits or more features."
        )


def all_pairs(n_features: int) -> Indices:
    """Every test, as (tests, 2)."""
    return np.argwhere(~np.eye(n_features, dtype=bool))


def random_pairs(n_features: int, count: int, rng: np.random.Generator) -> Indices:
    """Up to `count` different tests. Mirror images come last, once the pairs are used up."""
    n_pairs = count_tests(n_features) // 2
    drawn = rng.choice(n_pairs, min(count, n_pairs), replace=False)
    # Features stand in a ring, and a pair is a feature and a distance of up to half the ring.
    distance, first = np.divmod(drawn, n_features)
    pairs = rng.permuted(np.column_stack([first, (first + distance + 1) % n_features]), axis=1)
    return np.concatenate([pairs, pairs[:, ::-1]])[:count]
