"""Who is similar to whom: two rows are if they share a class or a tag."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from halfhash.bindings import Indices
from halfhash.trainer._labels import Labels


@dataclass(frozen=True, eq=False)
class TagSets:
    """Some training rows, grouped by their labels. Row `rows[i]` has the set `of_row[i]`."""

    rows: Indices
    of_row: Indices
    tags: Any  # a sparse 0/1 matrix with one row for each distinct set

    @classmethod
    def of(cls, labels: Labels, rows: Indices) -> Self:
        """A row that has no label gets the empty set, which is similar to none, itself included."""
        tags = labels.matrix(max(labels.rows.max(), rows.max()) + 1, np.float32)[rows]
        raw, ends = tags.indices.tobytes(), (tags.indptr * tags.indices.itemsize).tolist()
        numbers: dict[bytes, int] = {}
        of_row = np.array(
            [numbers.setdefault(raw[a:b], len(numbers)) for a, b in pairwise(ends)], np.intp
        )
        return cls(rows, of_row, tags[np.unique(of_row, return_index=True)[1]])

    def __len__(self) -> int:
        return int(self.tags.shape[0])

    @property
    def counts(self) -> Indices:
        """How many rows have each set."""
        return np.bincount(self.of_row)

    def similar(self, these: Indices | slice, those: Indices | slice) -> NDArray[np.bool_]:
        """Whether each of these sets shares a tag with each of those."""
        return np.asarray((self.tags[these] @ self.tags[those].T).astype(bool).toarray())

    def check_some_differ(self) -> None:
        some = np.unique(np.linspace(0, len(self) - 1, 1_000).astype(np.intp))
        if all(
            self.similar(slice(first, first + 4_096), some).all()
            for first in range(0, len(self), 4_096)
        ):
            raise ValueError(
                f"The {len(self.rows):,} labelled rows in use are of one class, or every two share "
                "a tag. Give rows of two or more classes, and drop any tag that every row has."
            )
