"""Train and score one method on one task."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

import halfhash
from benchmarks.common import sift10k
from benchmarks.common.datasets import Dataset, cifar10_gist
from halfhash.evaluation import Retrieval, retrieval

# The tasks that have a panel in the paper's Table 4.
TITLES = {
    "sift": "SIFT10K",
    "cifar-semantic": "CIFAR-10, semantic labels",
    "cifar-kmeans": "CIFAR-10, k-means labels",
}
# The paper does not say how many. This is the number of semantic classes.
_CIFAR_CLUSTERS = 10


@dataclass(frozen=True)
class Run:
    task: str
    method: str
    bits: int
    seed: int = 0
    candidates: int | None = None
    # Per cent of the training rows whose labels are random, and whose labels are withheld.
    noisy: int = 0
    unlabelled: int = 0


@dataclass(frozen=True)
class Result:
    scores: Retrieval
    bits_from_method: int | None


@dataclass(frozen=True, eq=False)
class Task:
    X: NDArray[Any]
    y: NDArray[Any] | None
    score: Callable[[halfhash.Model], Retrieval]


class Runner:
    """Several tables show the same run, so each result is kept for the life of the runner."""

    def __init__(self, data: Path) -> None:
        self._data, self._result = data, cache(self._compute)

    def __call__(self, run: Run) -> Result:
        return self._result(run)

    @cached_property
    def cifar(self) -> Dataset:
        return cifar10_gist(self._data)

    @cached_property
    def _cifar_kmeans(self) -> Dataset:
        return self.cifar.clustered(_CIFAR_CLUSTERS)

    @cached_property
    def _sift(self) -> sift10k.Protocol:
        return sift10k.paper_protocol(self._data / "siftsmall")

    def _task(self, run: Run) -> Task:
        if run.task.startswith("cifar"):
            data = self._cifar_kmeans if run.task == "cifar-kmeans" else self.cifar
            labels: dict[str, Any] = {"database_labels": data.y, "query_labels": data.query_labels}
            score = partial(retrieval, database=data.X, queries=data.queries, **labels)
            return Task(data.X, data.y, score)
        protocol = {
            "sift": self._sift,
            "sift-held-out": self._sift.held_out(run.seed),
            "sift-kmeans": replace(self._sift, labels=None),
        }[run.task]
        return Task(protocol.base, protocol.labels, protocol.score)

    def _compute(self, run: Run) -> Result:
        print(run, flush=True)
        task = self._task(run)
        y = None if task.y is None else corrupt_labels(task.y, run.noisy, run.unlabelled, run.seed)
        params = {"n_candidates": run.candidates} if run.candidates else {}
        model = halfhash.train(task.X, y, run.method, run.bits, run.seed, **params)
        from_method = model._spec.training["per_bit"].get("from_method")
        return Result(task.score(model), from_method and sum(from_method))


def corrupt_labels(y: NDArray[Any], noisy: int, unlabelled: int, seed: int) -> NDArray[Any]:
    """Give `noisy` per cent of the rows a random row's labels, and `unlabelled` per cent none."""
    rng = np.random.default_rng(seed)
    wrong, withheld = (rng.permutation(len(y))[: len(y) * n // 100] for n in (noisy, unlabelled))
    labels = y.astype(np.int16)
    labels[wrong] = y[rng.integers(len(y), size=len(wrong))]
    labels[withheld] = -1 if y.ndim == 1 else 0
    return labels
