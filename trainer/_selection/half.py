"""The HALF tests `x[i] > x[j]`. A tie gives 0, so (j, i) is a different test from (i, j)."""

import numpy as np

from halfhash.bindings import Indices, Rows
from halfhash.trainer._memory import FEWER_ROWS, MemoryEstimate, add_estimates
from halfhash.trainer._parameters import check_count
from halfhash.trainer._selection.candidates import (
    AllPairs,
    Candidates,
    PackedBits,
    selection_memory,
)
from halfhash.trainer._selection.jsd_loop import LANES

_MAX_FEATURES_FOR_ALL_PAIRS = 1_024
# 4 KB of bits per row, which is what 1,024 float32 features take.
_DEFAULT_SAMPLED_TESTS = 32_768


def count_tests(n_features: int) -> int:
    return n_features * (n_features - 1)


def check_enough_tests(n_features: int, n_bits: int) -> None:
    if n_bits > count_tests(n_features):
        raise ValueError(
            f"{n_bits:,} bits were asked for, and {n_features} feature(s) allow only "
            f"{count_tests(n_features):,} different comparisons. Use fewer bits or more features."
        )


def random_pairs(n_features: int, count: int, rng: np.random.Generator) -> Indices:
    """Up to `count` different tests. Reversed pairs come only after all other pairs."""
    n_pairs = count_tests(n_features) // 2
    drawn = rng.choice(n_pairs, min(count, n_pairs), replace=False)
    # A pair is numbered by one feature and the cyclic offset, up to n / 2, to the other.
    distance, first = np.divmod(drawn, n_features)
    pairs = rng.permuted(np.column_stack([first, (first + distance + 1) % n_features]), axis=1)
    return np.concatenate([pairs, pairs[:, ::-1]])[:count]


def check_half_tests(n_features: int, n_bits: int, n_candidates: int | None) -> None:
    check_enough_tests(n_features, n_bits)
    if n_candidates is not None:
        check_count("n_candidates", n_candidates, minimum=n_bits)


def _count_candidates(n_features: int, n_candidates: int | None) -> int:
    n_tests = count_tests(n_features)
    default = n_tests if n_features <= _MAX_FEATURES_FOR_ALL_PAIRS else _DEFAULT_SAMPLED_TESTS
    return min(int(n_candidates or default), n_tests)


def half_test_memory(n_rows: int, n_features: int, n_candidates: int | None) -> MemoryEstimate:
    count = _count_candidates(n_features, n_candidates)
    if count < count_tests(n_features):
        return selection_memory(n_rows, count, stored=count)
    values = {FEWER_ROWS: 2 * n_rows * -(-n_features // LANES) * LANES}
    return add_estimates(values, selection_memory(n_rows, count, stored=0))


def half_candidates(
    X: Rows,
    n_candidates: int | None,
    rng: np.random.Generator,
    threads: int,
    *,
    allow_int8: bool = False,
) -> tuple[Indices, Candidates]:
    """The pairs of features to choose from, all of them or a sample, and their bits."""
    n_features = X.shape[1]
    count = _count_candidates(n_features, n_candidates)
    if count == count_tests(n_features):
        all_pairs = AllPairs(X, threads, allow_int8=allow_int8)
        return all_pairs.pairs, all_pairs
    pairs = random_pairs(n_features, count, rng)
    left, right = pairs.T.copy()
    return pairs, PackedBits.of(
        X, count, lambda rows: rows.take(left, axis=1) > rows.take(right, axis=1), threads
    )
