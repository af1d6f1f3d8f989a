"""Pairwise similarity: two rows are similar if they share a class or a tag."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from halfhash._threads import map_slices
from halfhash.bindings import Indices
from halfhash.trainer._labels.labels import Labels

_ROWS_PER_DRAW = 8
# Blocks have a fixed size, so that the number of threads does not change the result.
BLOCK_ROWS = 2_048
# Fewer columns say too little about the classes, and COSDISH's work grows with their cube.
_MIN_COLUMNS, _MAX_COLUMNS = 8, 128


@dataclass(frozen=True, eq=False)
class TagSets:
    """Training rows, grouped by their labels. Row `rows[i]` has the set `set_of_row[i]`."""

    rows: Indices
    set_of_row: Indices
    tags: Any  # a sparse 0/1 matrix with one row for each distinct set

    @classmethod
    def of(cls, labels: Labels, rows: Indices) -> Self:
        """A row that has no label gets the empty set, which is not even similar to itself."""
        tags = labels.matrix(max(labels.rows.max(), rows.max()) + 1, np.float32)[rows]
        raw, ends = tags.indices.tobytes(), (tags.indptr * tags.indices.itemsize).tolist()
        numbers: dict[bytes, int] = {}
        set_of_row = np.array(
            [numbers.setdefault(raw[a:b], len(numbers)) for a, b in pairwise(ends)], np.intp
        )
        return cls(rows, set_of_row, tags[np.unique(set_of_row, return_index=True)[1]])

    def __len__(self) -> int:
        return int(self.tags.shape[0])

    @property
    def counts(self) -> Indices:
        """How many rows have each set."""
        return np.bincount(self.set_of_row)

    def similar(
        self, first_sets: Indices | slice, second_sets: Indices | slice
    ) -> NDArray[np.bool_]:
        """Whether each of the first sets shares a tag with each of the second."""
        return np.asarray((self.tags[first_sets] @ self.tags[second_sets].T).astype(bool).toarray())

    def check_some_dissimilar(self) -> None:
        some = np.unique(np.linspace(0, len(self) - 1, 1_000).astype(np.intp))
        if all(
            self.similar(slice(first, first + 4_096), some).all()
            for first in range(0, len(self), 4_096)
        ):
            raise ValueError(
                f"The {len(self.rows):,} labelled rows in use are of one class, or every two share "
                "a tag. Give rows of two or more classes, and drop any tag that every row has."
            )


@dataclass(frozen=True, eq=False)
class SimilaritySample:
    """`rows[i]` and `rows[j]` share a class or a tag if `similar[groups[i], groups[j]]`.

    A group is the rows that have the same labels, so a few classes make a small table.
    """

    rows: Indices
    groups: Indices
    similar: NDArray[np.bool_]

    @classmethod
    def of(cls, labels: Labels, max_rows: int, rng: np.random.Generator) -> Self:
        sets = TagSets.of(labels, _sample_by_class(labels, max_rows, rng))
        sets.check_some_dissimilar()
        return cls(sets.rows, sets.set_of_row, sets.similar(slice(None), slice(None)))


def _sample_by_class(labels: Labels, max_rows: int, rng: np.random.Generator) -> Indices:
    """Random rows, drawn in groups from one class so that small classes still give pairs."""
    order = np.lexsort((rng.random(len(labels.rows)), labels.classes))
    classes = labels.classes[order]
    place = np.arange(len(order)) - np.searchsorted(classes, classes)
    batch = np.cumsum(place % _ROWS_PER_DRAW == 0) - 1
    drawn = labels.rows[order[np.argsort(rng.permutation(batch[-1] + 1)[batch], kind="stable")]]
    firsts = np.sort(np.unique(drawn, return_index=True)[1])
    return np.sort(drawn[firsts[:max_rows]])


@dataclass(frozen=True, eq=False)
class SimilarityColumns:
    """The columns of the similarity matrix that one iteration of LFH or COSDISH uses.

    `similar[i, j]` says whether row `i` shares a label with row `rows[j]`.
    """

    rows: Indices
    similar: NDArray[np.bool_]

    @classmethod
    def sample(cls, sets: TagSets, n_bits: int, rng: np.random.Generator, threads: int) -> Self:
        """Sample `n_bits` columns, clipped to the bounds and to half the number of rows."""
        n_rows = len(sets.rows)
        count = min(max(int(n_bits), _MIN_COLUMNS), _MAX_COLUMNS, n_rows // 2)
        rows = rng.choice(n_rows, count, replace=False)
        of_sets = map_slices(
            lambda part: sets.similar(part, sets.set_of_row[rows]), len(sets), BLOCK_ROWS, threads
        )
        return cls(rows, np.concatenate(of_sets)[sets.set_of_row])
