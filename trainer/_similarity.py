"""A sample of labelled rows, and which of them are alike."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from halfhash.bindings import Indices
from halfhash.trainer._labels import Labels
from halfhash.trainer._tag_sets import TagSets

_CLASSMATES = 8


@dataclass(frozen=True, eq=False)
class Similarity:
    """`rows[i]` and `rows[j]` share a class or a tag if `alike[groups[i], groups[j]]`.

    A group is the rows that have the same labels, so a few classes make a small table.
    """

    rows: Indices
    groups: Indices
    alike: NDArray[np.bool_]

    @classmethod
    def of(cls, labels: Labels, most_rows: int, rng: np.random.Generator) -> Self:
        sets = TagSets.of(labels, _sample(labels, most_rows, rng))
        sets.check_some_differ()
        return cls(sets.rows, sets.of_row, sets.similar(slice(None), slice(None)))


def _sample(labels: Labels, most_rows: int, rng: np.random.Generator) -> Indices:
    """Random rows, drawn a few of a class at a time so that small classes still give pairs."""
    order = np.lexsort((rng.random(len(labels.rows)), labels.classes))
    classes = labels.classes[order]
    place = np.arange(len(order)) - np.searchsorted(classes, classes)
    batch = np.cumsum(place % _CLASSMATES == 0) - 1
    drawn = labels.rows[order[np.argsort(rng.permutation(batch[-1] + 1)[batch], kind="stable")]]
    firsts = np.sort(np.unique(drawn, return_index=True)[1])
    return np.sort(drawn[firsts[:most_rows]])
