"""Candidate bits for the selectors, in the memory layout that the native loops read."""

from collections.abc import Callable
from typing import Any, Protocol, Self

import numpy as np
from numpy.typing import NDArray

from halfhash._threads import map_slices
from halfhash.bindings import Indices, Rows
from halfhash.trainer._memory import FEWER_ROWS, MemoryEstimate, advice_to_lower
from halfhash.trainer._selection import jsd_loop
from halfhash.trainer._selection.jsd_loop import LANES, RUNS

# The work done in one step, which bounds temporary arrays and the delay after Ctrl-C.
_CHUNK_BITS = 1 << 20
_CHUNK_VALUES = 1 << 18
_CACHE_LINE = 64


class TileScorer(Protocol):
    """Scores one tile of candidates: up to RUNS runs of LANES candidates each.

    Both methods write the gains to `out`, of shape (runs, LANES).
    """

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
    """Precomputed bits: `bits` has one row of packed codes for each training row."""

    def __init__(self, bits: NDArray[np.uint8], count: int) -> None:
        padding = -bits.shape[1] % (LANES // 8)
        self._bits = np.ascontiguousarray(np.pad(bits, ((0, 0), (0, padding))) if padding else bits)
        self._count = count
        self.n_rows = len(bits)

    @classmethod
    def of(
        cls, X: Rows, count: int, test: Callable[[Rows], NDArray[np.bool_]], threads: int
    ) -> Self:
        """The `count` bits per row that `test` gives, computed for a few rows at a time."""
        bits = np.zeros((len(X), -(-count // LANES) * LANES // 8), np.uint8)

        def fill(part: slice) -> None:
            bits[part, : -(-count // 8)] = np.packbits(test(X[part]), axis=1, bitorder="little")

        map_slices(fill, len(X), max(1, _CHUNK_BITS // count), threads)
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

    `allow_int8` says that the scorers will take int8 features as well as int16.
    """

    def __init__(self, X: Rows, threads: int, *, allow_int8: bool = False) -> None:
        self.n_rows, n_features = X.shape
        self.pairs = np.argwhere(~np.eye(n_features, dtype=bool))
        self._blocks = _feature_blocks(X, threads, allow_int8=allow_int8)
        self._shape = (len(self._blocks), n_features, LANES)
        left, right = self.pairs.T
        self._flat_indices = np.ravel_multi_index(
            (right // LANES, left, right % LANES), self._shape
        )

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
        return np.asarray(gains.take(self._flat_indices))


def selection_memory(n_rows: int, count: int, stored: int) -> MemoryEstimate:
    """About 20 indices per row, 10 numbers per candidate, and the bits of `stored` candidates."""
    return {
        FEWER_ROWS: 160 * n_rows,
        advice_to_lower("n_candidates"): 80 * count + n_rows * stored // 8,
    }


def _feature_blocks(X: Rows, threads: int, *, allow_int8: bool) -> NDArray[Any]:
    """Integers that compare within each row as `X` does, of shape (blocks, rows, LANES).

    They are int16, or with `allow_int8` int8 if they fit.
    """
    n_rows, n_features = X.shape
    fits = X.itemsize == 1 or (X.dtype.kind == "f" and n_features <= 256)
    starts = range(0, n_features, LANES)
    blocks = _aligned_zeros(
        (len(starts), n_rows, LANES), np.int8 if allow_int8 and fits else np.int16
    )

    def fill(part: slice) -> None:
        values = _signed_integers(X[part])
        for block, start in zip(blocks, starts, strict=True):
            block[part, : n_features - start] = values[:, start : start + LANES]

    map_slices(fill, n_rows, max(1, _CHUNK_VALUES // n_features), threads)
    return blocks


def _signed_integers(X: Rows) -> NDArray[Any]:
    if X.dtype.kind == "f":
        return jsd_loop.ranks(np.ascontiguousarray(X, np.float32), jsd_loop.best_isa())
    return X.astype(np.int16) - 128 if X.dtype.kind == "u" else X


def _aligned_zeros(shape: tuple[int, int, int], dtype: type) -> NDArray[Any]:
    """An array that starts on a cache line, so that no vector load straddles two."""
    size = int(np.prod(shape)) * np.dtype(dtype).itemsize
    buffer = np.zeros(size + _CACHE_LINE, np.uint8)
    return buffer[-buffer.ctypes.data % _CACHE_LINE :][:size].view(dtype).reshape(shape)
