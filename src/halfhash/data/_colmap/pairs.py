"""Match every pair of many images, in memory that does not grow with their keypoints."""

import math
import os
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from itertools import combinations, islice
from tempfile import TemporaryFile
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from halfhash._progress import task
from halfhash._threads import map_slices, thread_count
from halfhash.bindings import match

# Reads an array back from the disk.
Spilled = Callable[[], NDArray[Any]]
Spill = Callable[[NDArray[Any]], Spilled]

# Threads idle at the end of a batch, so it is long. Its matches take at most 1 MB a pair.
_PAIRS_PER_THREAD = 32


class Pair(NamedTuple):
    """Two image ids, the lower first, and the indices of their matched keypoints."""

    first: int
    second: int
    matches: NDArray[np.int64]


@contextmanager
def spilling() -> Iterator[Spill]:
    """Give a function that moves an array to a temporary file. Any thread may call it."""
    lock = threading.Lock()
    with TemporaryFile() as file:

        def read(start: int, shape: tuple[int, ...], dtype: np.dtype[Any]) -> NDArray[Any]:
            with lock:
                file.seek(start)
                content = file.read(math.prod(shape) * dtype.itemsize)
            return np.frombuffer(content, dtype).reshape(shape)

        def spill(array: NDArray[Any]) -> Spilled:
            with lock:
                start = file.seek(0, os.SEEK_END)
                file.write(array.tobytes())
            return partial(read, start, array.shape, array.dtype)

        yield spill


def match_all_pairs(
    codes: Mapping[int, Spilled], ratio: float, n_jobs: int | None, write: Callable[[Pair], None]
) -> int:
    """Give each pair to `write`, in order and on this thread. Return the number of matches."""
    threads, n_matches = thread_count(n_jobs), 0
    waiting = combinations(sorted(codes), 2)
    with task("Matching", math.comb(len(codes), 2)) as advance:

        def match_one(batch: list[tuple[int, int]], part: slice) -> Pair:
            first, second = batch[part.start]
            matches = match(codes[first](), codes[second](), ratio, n_jobs=1)
            advance(1)
            return Pair(first, second, matches)

        while batch := list(islice(waiting, _PAIRS_PER_THREAD * threads)):
            for pair in map_slices(partial(match_one, batch), len(batch), 1, threads):
                write(pair)
                n_matches += len(pair.matches)
    return n_matches
