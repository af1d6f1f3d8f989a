from typing import Any

import numpy as np
from numpy.typing import NDArray

LANES: int
RUNS: int

def best_isa() -> int:
    """0 is portable, 1 AVX2 and 2 AVX-512. This CPU runs every one up to the result."""

def ranks(values: NDArray[np.float32], isa: int) -> NDArray[np.int16]:
    """For each value, how many in its row are smaller, minus half the row's length."""

class _TileScorer:
    """As `TileScorer` in candidates.py describes. `left` and `right` are int8 or int16."""

    n_rows: int

    def pairs(
        self, left: NDArray[Any], first: int, right: NDArray[Any], out: NDArray[np.int64]
    ) -> None: ...
    def bits(self, bits: NDArray[np.uint8], first: int, out: NDArray[np.int64]) -> None: ...

class Counter(_TileScorer):
    """A candidate's score is the number of `rows` in which it is 1."""

    def __init__(self, rows: NDArray[np.intp], isa: int) -> None: ...

class Scorer(_TileScorer):
    """A candidate's score is its gain over the cells of `min_size` entries or more. See `Cells`."""

    def __init__(
        self,
        rows: NDArray[np.intp],
        classes: NDArray[np.intp],
        cells: NDArray[np.intp],
        min_size: float,
        n_log_n: NDArray[np.int64],
        isa: int,
    ) -> None: ...
