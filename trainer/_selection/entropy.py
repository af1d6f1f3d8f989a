"""The entropy of the labels, given the cells into which a code divides the rows.

The native loops use fixed-point entropies, so that their sums are exact in any order.
"""

from dataclasses import dataclass
from functools import lru_cache
from math import isqrt
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from halfhash.bindings import Indices
from halfhash.trainer._selection import jsd_loop

# The unit is 2 ** -SHIFT nats.
SHIFT = 22


@dataclass(frozen=True, eq=False)
class Cells:
    """The groups of labelled rows that share a code, which the JSD paper calls B-subsets.

    There is one entry for each label of each row, sorted by cell and then by class.
    """

    rows: Indices
    classes: Indices
    cells: Indices

    @classmethod
    def single(cls, rows: Indices, classes: Indices) -> Self:
        """The one cell of an empty code."""
        order = np.argsort(classes, kind="stable")
        return cls(rows[order], classes[order], np.zeros(len(rows), np.intp))

    def split(self, bit: NDArray[np.bool_]) -> Self:
        """The cells after one more bit, given for each entry. Cells of one class drop out."""
        order = np.argsort(bit, kind="stable")
        starts, sizes = _runs(self.cells[order], bit[order])
        mixed = self.classes[order[starts]] != self.classes[order[starts + sizes - 1]]
        kept, sizes = order[np.repeat(mixed, sizes)], sizes[mixed]
        cells = np.repeat(np.arange(len(sizes)), sizes)
        return type(self)(self.rows[kept], self.classes[kept], cells)

    def entropy(self) -> float:
        """H(label | cell) in bits, summed over the entries."""
        (_, cells), (_, classes) = _runs(self.cells), _runs(self.cells, self.classes)
        return float((cells * np.log2(cells)).sum() - (classes * np.log2(classes)).sum())

    def scorer(self, min_size: float = 0) -> jsd_loop.Scorer:
        """The native loop over the cells of `min_size` entries or more."""
        table, isa = n_log_n(len(self.rows)), jsd_loop.best_isa()
        return jsd_loop.Scorer(self.rows, self.classes, self.cells, min_size, table, isa)


def _runs(*keys: NDArray[Any]) -> tuple[Indices, Indices]:
    """The start and the length of each run over which no key changes."""
    changes = np.zeros(len(keys[0]) + 1, bool)
    changes[0] = changes[-1] = True
    for key in keys:
        changes[1:-1] |= key[1:] != key[:-1]
    bounds = np.flatnonzero(changes)
    return bounds[:-1], bounds[1:] - bounds[:-1]


def split_entropies(n: int) -> NDArray[np.int64]:
    """For each k from 0 to n, n times the entropy of k ones in n."""
    terms = n_log_n(n)[: n + 1]
    return np.asarray(terms[n] - terms - terms[::-1])


def n_log_n(max_n: int) -> NDArray[np.int64]:
    """n ln n for each n from 0 to `max_n` at least.

    Only the logarithms of primes are rounded, so log ab is exactly log a + log b. Gains that are
    mathematically equal are then equal here, and an uninformative bit gains exactly 0.
    """
    return _n_log_n(max(1 << max_n.bit_length(), 4_096))


@lru_cache(maxsize=2)
def _n_log_n(size: int) -> NDArray[np.int64]:
    n = np.arange(size)
    logs = np.rint(np.log(np.maximum(n, 1)) * 2.0**SHIFT).astype(np.int64)
    factor = np.ones(size, np.int64)
    for divisor in range(2, isqrt(size) + 1):
        if factor[divisor] == 1:
            factor[divisor * divisor :: divisor] = divisor
    # Both factors of n are at most n / 2, so each doubling needs only those before it.
    for power in range(2, size.bit_length()):
        part = slice(1 << power, 2 << power)
        logs[part] = logs[factor[part]] + logs[n[part] // factor[part]]
    return n * logs
