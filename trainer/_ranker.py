"""Choose bits one at a time, each the candidate that helps Hamming ranking most."""

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from halfhash._progress import task
from halfhash.bindings import Indices
from halfhash.trainer._candidates import Candidates
from halfhash.trainer._labels import Labels
from halfhash.trainer._rank_loop import MAX_WEIGHT, TripletScorer, best_isa
from halfhash.trainer._sampling import sample_rows
from halfhash.trainer._triplets import Triplets

_ROWS_TO_FIND_STUCK_BITS = 8_192
# More draws than this for each pair of anchor and positive tell nothing new.
_DRAWS_A_PAIR = 8
# Of the loss. It suited tracks and large classes alike, on validation data.
_SHARPNESS = 1.25
# A gain below any real one, for a candidate already taken.
_LAST = np.iinfo(np.int64).min


def rank(
    candidates: Candidates,
    labels: Labels,
    n_bits: int,
    *,
    n_triplets: int,
    rng: np.random.Generator,
    threads: int,
) -> Indices:
    """`n_bits` different candidates, in order. Each most lowers a logistic loss on the margins of
    fresh triplets, given the bits before it. Candidates that never vary come last."""
    if labels.n_classes == 1:
        # One class ranks nothing, so the code is left to tell the rows apart.
        every = np.arange(candidates.n_rows)
        labels = Labels(every, every)
    varies = _varies(candidates, rng, threads)
    triplets = Triplets(labels, n_bits, rng)
    count = min(n_triplets, _DRAWS_A_PAIR * len(triplets))
    chosen: list[int] = []
    with task("Choosing bits", n_bits) as advance:
        for position in range(n_bits):
            rows, margins = triplets.draw(count, position, rng, threads)
            # Margins spread as the root of the length. The 16 keeps the first bits' loss gentle.
            slopes = expit(-_SHARPNESS * margins / np.sqrt(position + 16))
            gains = _gains(candidates, rows, _whole_weights(slopes), threads)
            gains[~varies] = _LAST + 1
            gains[chosen] = _LAST
            chosen.append(int(gains.argmax()))
            triplets.add_bit(position, candidates.bit(chosen[-1], triplets.rows))
            advance(1)
    return np.array(chosen, np.intp)


def _whole_weights(slopes: NDArray[np.float64]) -> Indices:
    return np.asarray(np.rint(slopes * (MAX_WEIGHT / slopes.max(initial=1e-300))), np.intp)


def _gains(
    candidates: Candidates, rows: Indices, weights: Indices, threads: int
) -> NDArray[np.int64]:
    weighted = np.column_stack([rows, weights])[weights > 0].astype(np.int32, order="C")
    return candidates.gains(TripletScorer(weighted, best_isa()), threads)


def _varies(candidates: Candidates, rng: np.random.Generator, threads: int) -> NDArray[np.bool_]:
    """Whether each candidate parts any row of a sample from the next."""
    rows = sample_rows(candidates.n_rows, _ROWS_TO_FIND_STUCK_BITS, rng)
    neighbours = np.column_stack([rows, rows, np.roll(rows, 1)])
    return _gains(candidates, neighbours, np.ones_like(rows), threads) > 0
