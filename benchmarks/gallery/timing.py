"""The time of a call on each frame."""

from collections.abc import Callable, Mapping, Sequence
from time import process_time

import numpy as np
from numpy.typing import NDArray

from benchmarks.gallery.photos import Photo
from halfhash._pixels import Image

N_ROUNDS = 3


def median_milliseconds(
    calls: Mapping[str, Callable[[Image], object]], photos: Sequence[Photo]
) -> dict[str, float]:
    """The median over the photos of each call's best CPU time.

    A call sees every photo before it sees one again, as it would from a camera. The calls take
    turns, so that a passing load on the machine cannot favour one.
    """
    rounds = [[_seconds(call, photos) for call in calls.values()] for _ in range(N_ROUNDS)]
    medians = 1000 * np.median(np.min(rounds, axis=0), axis=1)
    return dict(zip(calls, medians.tolist(), strict=True))


def _seconds(call: Callable[[Image], object], photos: Sequence[Photo]) -> NDArray[np.float64]:
    ends = [process_time()]
    for photo in photos:
        call(photo.pixels)
        ends.append(process_time())
    return np.diff(ends)
