"""The cells into which a code divides labelled rows (the JSD paper's B-subsets)."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from halfhash.bindings import Indices
from halfhash.trainer import _jsd_loop
from halfhash.trainer._entropy import n_log_n


@dataclass(frozen=True, eq=False)
class Cells:
    """One entry for each label of each row, in order of cell and, within it, of class."""

    rows: Indices
    classes: Indices
    cells: Indices

    @classmethod
    def whole(cls, rows: Indices, classes: Indices) -> Self:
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

    def scorer(self, least: float = 0) -> _jsd_loop.Scorer:
        """The native loop over the cells of `least` entries or more."""
        table, isa = n_log_n(len(self.rows)), _jsd_loop.best_isa()
        return _jsd_loop.Scorer(self.rows, self.classes, self.cells, least, table, isa)


def _runs(*keys: NDArray[Any]) -> tuple[Indices, Indices]:
    """The start and the length of each stretch over which no key changes."""
    changes = np.zeros(len(keys[0]) + 1, bool)
    changes[0] = changes[-1] = True
    for key in keys:
        changes[1:-1] |= key[1:] != key[:-1]
    bounds = np.flatnonzero(changes)
    return bounds[:-1], bounds[1:] - bounds[:-1]
