"""The few columns of the similarity matrix that a round of LFH or COSDISH looks at."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from halfhash._threads import map_slices
from halfhash.bindings import Indices
from halfhash.trainer._tag_sets import TagSets

# Rows go to the threads in blocks of a fixed size, so their number changes no result.
BLOCK_ROWS = 2_048
# Fewer columns say too little about the classes, and COSDISH's work grows with their cube.
_LEAST_COLUMNS, _MOST_COLUMNS = 8, 128


@dataclass(frozen=True, eq=False)
class Columns:
    """`similar[i, j]` says whether row `i` shares a label with row `rows[j]`."""

    rows: Indices
    similar: NDArray[np.bool_]

    @classmethod
    def sample(cls, sets: TagSets, n_bits: int, rng: np.random.Generator, threads: int) -> Self:
        """One column a bit, within the bounds, and from no more than half the rows."""
        n_rows = len(sets.rows)
        count = min(max(int(n_bits), _LEAST_COLUMNS), _MOST_COLUMNS, n_rows // 2)
        rows = rng.choice(n_rows, count, replace=False)
        of_sets = map_slices(
            lambda part: sets.similar(part, sets.of_row[rows]), len(sets), BLOCK_ROWS, threads
        )
        return cls(rows, np.concatenate(of_sets)[sets.of_row])
