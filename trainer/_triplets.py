"""Draw triplets of rows: an anchor, a row of its class, and a near row of another class."""

import numpy as np
from numpy.typing import NDArray

from halfhash._threads import map_slices
from halfhash.bindings import Indices
from halfhash.trainer._labels import Labels
from halfhash.trainer._rank_loop import best_isa, nearest

# Larger pools gave no better keypoint codes on validation data.
_LARGEST_POOL = 1_024
# Words of code compared in one native call, which bounds the wait after Ctrl-C.
_WORDS_A_CALL = 1 << 24


class Triplets:
    """The labelled rows in a random order, with the code that each has so far.

    A negative is the nearest of a pool of rows. Because of the random order, any run of rows
    is a fair pool, and can be searched in place.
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
        # A row's class is among the nearest of many rows only if classes are small.
        others_for_each_mate = len(labelled) / self._class_size[self._anchors].mean()
        self._pool = int(np.clip(others_for_each_mate / 8, 1, _LARGEST_POOL))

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

        def mine(part: slice) -> None:
            a, p, n = anchors[part], positives[part], negatives[part]
            nearest(words, self._starts, self._classes, a, firsts[part], self._pool, n, best_isa())
            own = words.take(a, axis=1)
            far, near = (np.bitwise_count(own ^ words.take(b, axis=1)) for b in (n, p))
            margins[part] = far.sum(axis=0, dtype=np.int64) - near.sum(axis=0, dtype=np.int64)

        map_slices(mine, count, max(1, _WORDS_A_CALL // (self._pool * len(words))), threads)
        found = negatives >= 0
        return self.rows[np.column_stack([anchors, positives, negatives])[found]], margins[found]
