"""Recall and time, measured in the same way for halfhash and its peers."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from time import perf_counter
from timeit import timeit
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

Array = NDArray[Any]
# From queries and k to the ids of the nearest, of shape (n_queries, k).
Search = Callable[[Array, int], Array]
Key = TypeVar("Key")
Result = TypeVar("Result")

N_ROUNDS = 5
N_SINGLE_QUERIES = 200


@dataclass(frozen=True, eq=False)
class Queries:
    values: Array
    nearest: Array  # The true ids, of shape (n_queries, k).

    def recall(self, search: Search) -> float:
        found = search(self.values, self.nearest.shape[1])
        return float((found[:, :, None] == self.nearest[:, None, :]).any(axis=1).mean())

    def batch(self, search: Search) -> Callable[[], object]:
        return partial(search, self.values, self.nearest.shape[1])

    def singly(self, search: Search) -> Callable[[], object]:
        singles, k = self.values[:N_SINGLE_QUERIES, None], self.nearest.shape[1]
        return lambda: [search(query, k) for query in singles]


@dataclass(frozen=True, eq=False)
class Contender:
    """A built index with one setting that trades time for recall."""

    name: str
    setting: str
    values: Sequence[float]  # From the least work to the most.
    at: Callable[[Any], Search]

    def least_for(self, recall: float, queries: Queries) -> float | None:
        """The first value that reaches the recall. Counting up never runs the slow ones."""
        return next((v for v in self.values if queries.recall(self.at(v)) >= recall), None)


class Score(NamedTuple):
    recall: float
    # Seconds a query.
    batch: float
    single: float


def scores(searches: Mapping[Key, Search], queries: Queries) -> dict[Key, Score]:
    n_queries = len(queries.values)
    batch = best_seconds({key: queries.batch(search) for key, search in searches.items()})
    single = best_seconds({key: queries.singly(search) for key, search in searches.items()})
    return {
        key: Score(
            queries.recall(search),
            batch[key] / n_queries,
            single[key] / min(n_queries, N_SINGLE_QUERIES),
        )
        for key, search in searches.items()
    }


def best_seconds(
    works: Mapping[Key, Callable[[], object]], n_rounds: int = N_ROUNDS
) -> dict[Key, float]:
    """On one thread. The rounds are interleaved, so that a brief load cannot favour one work."""
    with threadpool_limits(1):
        rounds = [[timeit(work, number=1) for work in works.values()] for _ in range(n_rounds)]
    return dict(zip(works, np.min(rounds, axis=0).tolist(), strict=True))


def timed(work: Callable[[], Result]) -> tuple[Result, float]:
    """The result and the seconds of one run on one thread."""
    with threadpool_limits(1):
        start = perf_counter()
        return work(), perf_counter() - start


def steps(first: float, last: float) -> list[float]:
    """Eight steps to a doubling, so that a setting overshoots its recall by 9% of work at most."""
    return (first * 2 ** np.arange(0, np.log2(last / first) + 0.01, 1 / 8)).tolist()


def whole_steps(last: int) -> list[int]:
    return sorted({round(step) for step in steps(1, last)})


def microseconds(seconds: float) -> str:
    value = 1e6 * seconds
    return f"{value:,.{0 if value >= 100 else 1 if value >= 1 else 2}f}"


def times(ratio: float) -> str:
    return f"{ratio:,.{0 if ratio >= 20 else 1 if ratio >= 3 else 2}f}x"
