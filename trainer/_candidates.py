"""Sources of candidate bits for the selectors."""

from collections.abc import Callable
from typing import Any, Protocol, Self

import numpy as np
from numpy.typing import NDArray

from halfhash._threads import map_slices
from halfhash.bindings import Indices, Rows
from halfhash.trainer._feature_blocks import feature_blocks
from halfhash.trainer._jsd_loop import LANES, RUNS
from halfhash.trainer._memory import FEWER_ROWS, Needs, lower, total_of
from halfhash.trainer._pairs import all_pairs, check_enough_tests, count_tests, random_pairs
from halfhash.trainer._parameters import check_count

# Bits computed at a time, which bounds temporary arrays and the wait after Ctrl-C.
_CHUNK = 1 << 20
_MOST_FEATURES_FOR_ALL_PAIRS = 1_024
# 4 KB of bits a row, which is what 1,024 float32 features take.
_SAMPLED_BY_DEFAULT = 32_768


class TileScorer(Protocol):
    """Fills `out`, of shape (at most RUNS, LANES), with the gains of a tile of candidates."""

    n_rows: int

    def pairs(
        self, left: NDArray[Any], first: int, right: NDArray[Any], out: NDArray[np.int64], /
    ) -> None:
        """`out[i, j]` is for `left[:, first + i] > right[:, j]`."""

    def bits(self, bits: NDArray[np.uint8], first: int, out: NDArray[np.int64], /) -> None:
        """`out[i, j]` is for bit `(first + i) * LANES + j` of each row."""


class Candidates(Protocol):
    """A numbered list of bits, each known for every training row."""

    n_rows: int

    def __len__(self) -> int: ...

    def bit(self, candidate: int, rows: Indices) -> NDArray[np.bool_]:
        """One candidate's value in the given rows."""

    def gains(self, scorer: TileScorer, threads: int) -> NDArray[np.int64]:
        """The gain of every candidate."""


class PackedBits:
    """Any bits, computed beforehand: `bits` has one row of packed codes for each training row."""

    def __init__(self, bits: NDArray[np.uint8], count: int) -> None:
        padding = -bits.shape[1] % (LANES // 8)
        self._bits = np.ascontiguousarray(np.pad(bits, ((0, 0), (0, padding))) if padding else bits)
        self._count = count
        self.n_rows = len(bits)

    @classmethod
    def of(
        cls, X: Rows, count: int, test: Callable[[Rows], NDArray[np.bool_]], threads: int
    ) -> Self:
        """The `count` bits a row that `test` gives, computed for a few rows at a time."""
        bits = np.zeros((len(X), -(-count // LANES) * LANES // 8), np.uint8)

        def fill(part: slice) -> None:
            bits[part, : -(-count // 8)] = np.packbits(test(X[part]), axis=1, bitorder="little")

        map_slices(fill, len(X), max(1, _CHUNK // count), threads)
        return cls(bits, count)

    def __len__(self) -> int:
        return self._count

    def bit(self, candidate: int, rows: Indices) -> NDArray[np.bool_]:
        return np.asarray(self._bits[rows, candidate // 8] & (1 << candidate % 8), bool)

    def gains(self, scorer: TileScorer, threads: int) -> NDArray[np.int64]:
        gains = np.empty((-(-self._count // LANES), LANES), np.int64)
        map_slices(
            lambda runs: scorer.bits(self._bits, runs.start, gains[runs]), len(gains), RUNS, threads
        )
        return gains.ravel()[: self._count]


class AllPairs:
    """Every HALF test, in the order of `pairs`. They are computed as needed and never stored.

    `narrow` says that the scorers will take int8 features as well as int16.
    """

    def __init__(self, X: Rows, threads: int, *, narrow: bool = False) -> None:
        self.n_rows, n_features = X.shape
        self.pairs = all_pairs(n_features)
        self._blocks = feature_blocks(X, threads, narrow=narrow)
        self._shape = (len(self._blocks), n_features, LANES)
        left, right = self.pairs.T
        self._places = np.ravel_multi_index((right // LANES, left, right % LANES), self._shape)

    def __len__(self) -> int:
        return len(self.pairs)

    def bit(self, candidate: int, rows: Indices) -> NDArray[np.bool_]:
        left, right = (self._blocks[k // LANES, :, k % LANES] for k in self.pairs[candidate])
        return np.asarray(left[rows] > right[rows])

    def gains(self, scorer: TileScorer, threads: int) -> NDArray[np.int64]:
        gains = np.empty(self._shape, np.int64)
        blocks = self._blocks
        tiles = [(b, left) for b in range(len(blocks)) for left in range(0, gains.shape[1], RUNS)]

        def score(part: slice) -> None:
            for block, left in tiles[part]:
                out = gains[block, left : left + RUNS]
                scorer.pairs(blocks[left // LANES], left % LANES, blocks[block], out)

        # Over few rows a tile is too little work to hand to a thread by itself.
        step = min(max(1, (1 << 15) // max(1, scorer.n_rows)), -(-len(tiles) // threads))
        map_slices(score, len(tiles), step, threads)
        return np.asarray(gains.take(self._places))


def check_half_tests(n_features: int, n_bits: int, n_candidates: int | None) -> None:
    check_enough_tests(n_features, n_bits)
    if n_candidates is not None:
        check_count("n_candidates", n_candidates, least=n_bits)


def _count(n_features: int, n_candidates: int | None) -> int:
    n_tests = count_tests(n_features)
    default = n_tests if n_features <= _MOST_FEATURES_FOR_ALL_PAIRS else _SAMPLED_BY_DEFAULT
    return min(int(n_candidates or default), n_tests)


def half_test_needs(n_rows: int, n_features: int, n_candidates: int | None) -> Needs:
    count = _count(n_features, n_candidates)
    if count < count_tests(n_features):
        return selection_needs(n_rows, count, stored=count)
    values = {FEWER_ROWS: 2 * n_rows * -(-n_features // LANES) * LANES}
    return total_of(values, selection_needs(n_rows, count, stored=0))


def selection_needs(n_rows: int, count: int, stored: int) -> Needs:
    """Some 20 indices a row, 10 numbers a candidate, and the candidates whose bits are kept."""
    return {FEWER_ROWS: 160 * n_rows, lower("n_candidates"): 80 * count + n_rows * stored // 8}


def half_tests(
    X: Rows,
    n_candidates: int | None,
    rng: np.random.Generator,
    threads: int,
    *,
    narrow: bool = False,
) -> tuple[Indices, Candidates]:
    """The pairs of features to choose from, all of them or a sample, and their bits."""
    n_features = X.shape[1]
    count = _count(n_features, n_candidates)
    if count == count_tests(n_features):
        every = AllPairs(X, threads, narrow=narrow)
        return every.pairs, every
    pairs = random_pairs(n_features, count, rng)
    left, right = pairs.T.copy()
    return pairs, PackedBits.of(
        X, count, lambda rows: rows.take(left, axis=1) > rows.take(right, axis=1), threads
    )
