"""Greedy selection of bits for Hamming ranking, by a triplet loss with hard negatives."""

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from halfhash._progress import task
from halfhash._threads import map_slices
from halfhash.bindings import Indices
from halfhash.trainer._labels.labels import Labels
from halfhash.trainer._parameters import sample_rows
from halfhash.trainer._selection.candidates import Candidates
from halfhash.trainer._selection.rank_loop import MAX_WEIGHT, TripletScorer, best_isa, nearest

_ROWS_TO_FIND_STUCK_BITS = 8_192
# More draws than this per pair of anchor and positive add no information.
_DRAWS_PER_PAIR = 8
# The scale of the margins in the loss. On validation data it suited tracks and large classes.
_SHARPNESS = 1.25
# A gain below any real one, for a candidate already taken.
_TAKEN = np.iinfo(np.int64).min
# Larger pools gave no better keypoint codes on validation data.
_MAX_POOL = 1_024
# Words of code compared in one native call, which bounds the wait after Ctrl-C.
_WORDS_PER_CALL = 1 << 24


def select_by_ranking(
    candidates: Candidates,
    labels: Labels,
    n_bits: int,
    *,
    n_triplets: int,
    rng: np.random.Generator,
    threads: int,
) -> Indices:
    """Choose `n_bits` different candidates, in order.

    Each is the one that most lowers a logistic loss on the margins of newly drawn triplets, given
    the bits before it. Constant candidates come last.
    """
    if labels.n_classes == 1:
        # One class gives no negatives, so treat each row as a class of its own.
        every = np.arange(candidates.n_rows)
        labels = Labels(every, every)
    varies = _varies(candidates, rng, threads)
    triplets = Triplets(labels, n_bits, rng)
    count = min(n_triplets, _DRAWS_PER_PAIR * len(triplets))
    chosen: list[int] = []
    with task("Choosing bits", n_bits) as advance:
        for position in range(n_bits):
            rows, margins = triplets.draw(count, position, rng, threads)
            # Margins grow as the square root of the length. The 16 softens the first bits' loss.
            slopes = expit(-_SHARPNESS * margins / np.sqrt(position + 16))
            gains = _gains(candidates, rows, _integer_weights(slopes), threads)
            gains[~varies] = _TAKEN + 1
            gains[chosen] = _TAKEN
            chosen.append(int(gains.argmax()))
            triplets.add_bit(position, candidates.bit(chosen[-1], triplets.rows))
            advance(1)
    return np.array(chosen, np.intp)


def _integer_weights(slopes: NDArray[np.float64]) -> Indices:
    return np.asarray(np.rint(slopes * (MAX_WEIGHT / slopes.max(initial=1e-300))), np.intp)


def _gains(
    candidates: Candidates, rows: Indices, weights: Indices, threads: int
) -> NDArray[np.int64]:
    weighted = np.column_stack([rows, weights])[weights > 0].astype(np.int32, order="C")
    return candidates.gains(TripletScorer(weighted, best_isa()), threads)


def _varies(candidates: Candidates, rng: np.random.Generator, threads: int) -> NDArray[np.bool_]:
    """Whether each candidate differs between any two consecutive rows of a sample."""
    rows = sample_rows(candidates.n_rows, _ROWS_TO_FIND_STUCK_BITS, rng)
    neighbours = np.column_stack([rows, rows, np.roll(rows, 1)])
    return _gains(candidates, neighbours, np.ones_like(rows), threads) > 0


class Triplets:
    """Draws triplets: an anchor, a positive of its class, and a hard negative of another class.

    It holds the labelled rows in a random order, with the code that each has so far.

    A negative is the nearest of a pool of rows. Because of the random order, any run of rows
    is an unbiased pool, and can be searched in place.
    """

    def __init__(self, labels: Labels, n_bits: int, rng: np.random.Generator) -> None:
        labelled, row_of_entry = np.unique(labels.rows, return_inverse=True)
        place = rng.permutation(len(labelled))
        self.rows: Indices = labelled[np.argsort(place)]
        places = place[row_of_entry]
        self._classes = labels.classes[np.lexsort((labels.classes, places))].astype(np.int64)
        self._starts = np.concatenate([[0], np.bincount(places).cumsum()])
        self._words = np.zeros((-(-n_bits // 32), len(labelled)), np.uint32)

        sizes = np.bincount(labels.classes)
        self._members = places[np.argsort(labels.classes, kind="stable")]
        self._class_start = np.repeat(sizes.cumsum() - sizes, sizes)
        self._class_size = np.repeat(sizes, sizes)
        # A row alone in its class is only a negative, unless all are: then it is its own positive.
        self._anchors = np.flatnonzero(self._class_size >= min(2, sizes.max()))
        # A positive can beat the nearest of a large pool only if classes are small.
        rows_per_class_member = len(labelled) / self._class_size[self._anchors].mean()
        self._pool = int(np.clip(rows_per_class_member / 8, 1, _MAX_POOL))

    def __len__(self) -> int:
        """How many different pairs of anchor and positive there are."""
        return int(self._class_size[self._anchors].sum())

    def add_bit(self, position: int, bit: NDArray[np.bool_]) -> None:
        """Extend the code by a bit, given for each of `rows`."""
        self._words[position // 32] |= bit.astype(np.uint32) << np.uint32(position % 32)

    def draw(
        self, count: int, n_bits: int, rng: np.random.Generator, threads: int
    ) -> tuple[Indices, NDArray[np.int64]]:
        """Up to `count` triplets of rows, and the margin d(anchor, negative) - d(anchor, positive)
        of each, in a code of `n_bits` so far."""
        words = self._words[: max(1, -(-n_bits // 32))]
        entries = self._anchors[np.sort(rng.integers(len(self._anchors), size=count))]
        start, size = self._class_start[entries], self._class_size[entries]
        step = rng.integers(1, np.maximum(size, 2))
        anchors = self._members[entries]
        positives = self._members[start + (entries - start + step) % size]
        firsts = rng.integers(len(self.rows) - self._pool + 1, size=count)
        negatives = np.empty(count, np.int64)
        margins = np.empty(count, np.int64)

        def mine_negatives(part: slice) -> None:
            a, p, n = anchors[part], positives[part], negatives[part]
            nearest(words, self._starts, self._classes, a, firsts[part], self._pool, n, best_isa())
            own = words.take(a, axis=1)
            far, near = (np.bitwise_count(own ^ words.take(b, axis=1)) for b in (n, p))
            margins[part] = far.sum(axis=0, dtype=np.int64) - near.sum(axis=0, dtype=np.int64)

        map_slices(
            mine_negatives, count, max(1, _WORDS_PER_CALL // (self._pool * len(words))), threads
        )
        found = negatives >= 0
        return self.rows[np.column_stack([anchors, positives, negatives])[found]], margins[found]
