import numpy as np
from numpy.typing import NDArray

MAX_WEIGHT: int

def best_isa() -> int:
    """0 is portable, 1 AVX2 and 2 AVX-512. This CPU runs every one up to the result."""

def nearest(
    words: NDArray[np.uint32],
    starts: NDArray[np.int64],
    classes: NDArray[np.int64],
    anchors: NDArray[np.int64],
    firsts: NDArray[np.int64],
    pool: int,
    out: NDArray[np.int64],
    isa: int,
) -> None:
    """For each anchor, the nearest row of another class among `pool` from its first, or -1."""

class TripletScorer:
    """Each row of `triplets` is an anchor, a positive, a negative and a weight."""

    n_rows: int

    def __init__(self, triplets: NDArray[np.int32], isa: int) -> None: ...
    def pairs(
        self, left: NDArray[np.int16], first: int, right: NDArray[np.int16], out: NDArray[np.int64]
    ) -> None: ...
    def bits(self, bits: NDArray[np.uint8], first: int, out: NDArray[np.int64], /) -> None: ...
