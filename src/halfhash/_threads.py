"""Spread native calls, which release the GIL, over threads."""

import os
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from numbers import Integral
from typing import TypeVar

T = TypeVar("T")


def thread_count(n_jobs: int | None) -> int:
    """None and -1 mean every core that this process may use, -2 all but one, and so on."""
    if n_jobs is not None and (not isinstance(n_jobs, Integral) or n_jobs == 0):
        raise ValueError(f"n_jobs is {n_jobs!r}. Give a number of threads, or -1 for every core.")
    if n_jobs is not None and n_jobs > 0:
        return int(n_jobs)
    affinity = getattr(os, "sched_getaffinity", None)
    cores = len(affinity(0)) if affinity else os.cpu_count() or 1
    return max(1, cores + 1 + int(n_jobs or -1))


def map_slices(work: Callable[[slice], T], total: int, step: int, threads: int) -> list[T]:
    """Run `work` on each slice of `step` items out of `total`. Results keep their order."""
    slices = [slice(start, min(start + step, total)) for start in range(0, total, step)]
    if threads == 1 or len(slices) <= 1:
        return [work(part) for part in slices]
    # Imported here because it brings in logging, which would slow `import halfhash`.
    from concurrent.futures import ThreadPoolExecutor

    pool = ThreadPoolExecutor(min(threads, len(slices)))
    try:
        return list(pool.map(work, slices))
    finally:
        pool.shutdown(cancel_futures=True)


class SharedLock:
    """`with lock` is for any number of readers, and `with lock.alone()` for one writer."""

    def __init__(self) -> None:
        self._door = threading.Lock()  # A writer holds it, so new readers wait behind it.
        self._readers: list[None] = []
        self._left = threading.Event()

    def __enter__(self) -> None:
        with self._door:
            self._readers.append(None)

    def __exit__(self, *error: object) -> None:
        self._readers.pop()
        if self._door.locked():
            self._left.set()

    @contextmanager
    def alone(self) -> Iterator[None]:
        with self._door:
            while self._readers:
                self._left.wait()
                self._left.clear()
            yield
