"""Train and score one method on one data set."""

from functools import cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

import halfhash
from benchmarks.common.datasets import DATASETS, Dataset
from halfhash.evaluation import best_batch_times, score_codes
from halfhash.trainer import Hasher, configure

TITLES = {
    "corel5k": "Corel5k",
    "scene": "scene",
    "cifar10-gist": "CIFAR-10 GIST",
    "fashion-mnist": "Fashion-MNIST",
}
N_SEEDS = {"corel5k": 3, "scene": 3, "cifar10-gist": 2, "fashion-mnist": 2}
DATABASES = ("encoded", "learned")
FULL_BITS = 64
# Figure 2: the lengths that are kept of FULL_BITS, and the orders that they are kept in.
KEPT_BITS = (4, 8, 16, 32)
ORDERS = {"rank": "Default order", "ard": "ARD order", "none": "Arbitrary order"}
TIMED_DATASET = "cifar10-gist"

# The mAP for each seed, by kind of database. Only a method that learns codes has "learned".
Scores = dict[str, NDArray[np.float64]]


class Cost(NamedTuple):
    """The coding time, size and mAP of one model of TIMED_DATASET at FULL_BITS."""

    coding_ns: float
    blob_bytes: int
    scores: dict[str, float]


class Runner:
    """Several tables show the same run, so each result is kept for the life of the runner."""

    def __init__(self, data: Path) -> None:
        self._scores = cache(self._score)
        self._dataset = cache(lambda name: DATASETS[name](data))

    def trained(self, dataset: str, method: str, bits: int, n_seeds: int | None = None) -> Scores:
        """The scores of a model trained at this length."""
        return self._over_seeds(dataset, method, bits, None, (bits,), n_seeds)[0]

    def kept(self, dataset: str, order: str) -> dict[int, Scores]:
        """The scores of the first bits of one long `bsh` model."""
        scores = self._over_seeds(dataset, "bsh", FULL_BITS, order, KEPT_BITS)
        # At full length the order makes no difference.
        whole = self.trained(dataset, "bsh", FULL_BITS)
        return {**dict(zip(KEPT_BITS, scores, strict=True)), FULL_BITS: whole}

    def _over_seeds(
        self,
        dataset: str,
        method: str,
        bits: int,
        order: str | None,
        lengths: tuple[int, ...],
        n_seeds: int | None = None,
    ) -> list[Scores]:
        by_seed = [
            self._scores(dataset, method, bits, order, seed, lengths)
            for seed in range(n_seeds or N_SEEDS[dataset])
        ]
        return [
            {database: np.array([run[database] for run in runs]) for database in runs[0]}
            for runs in zip(*by_seed, strict=True)
        ]

    def _score(
        self,
        dataset: str,
        method: str,
        bits: int,
        order: str | None,
        seed: int,
        lengths: tuple[int, ...],
    ) -> list[dict[str, float]]:
        print(f"{dataset}: {method}, {bits} bits, seed {seed}", flush=True)
        data = self._dataset(dataset)
        estimator = configure(method, bits, seed, None, {"order": order} if order else {})
        return _mean_average_precisions(data, estimator.fit(data.X, data.y), lengths)

    def training_seconds(self, method: str, bits: int) -> float:
        data, start = self._dataset(TIMED_DATASET), perf_counter()
        halfhash.train(data.X, data.y, method, bits)
        return perf_counter() - start

    def cost(self, method: str) -> Cost:
        data, estimator = self._dataset(TIMED_DATASET), configure(method, FULL_BITS, 0, None, {})
        model = estimator.fit(data.X, data.y).model_
        coding = best_batch_times([model], data.X)[model.fingerprint]
        with TemporaryDirectory() as folder:
            blob = Path(folder, "model.bin")
            halfhash.export.write(model, blob, to="blob")
            size = blob.stat().st_size
        return Cost(coding, size, *_mean_average_precisions(data, estimator, (FULL_BITS,)))


def _mean_average_precisions(
    data: Dataset, fitted: Hasher, lengths: tuple[int, ...]
) -> list[dict[str, float]]:
    """The mAP of the first bits at each length, by kind of database."""
    databases = {"encoded": fitted.model_.encode(data.X)}
    if hasattr(fitted, "codes_"):
        databases["learned"] = fitted.codes_
    score = partial(score_codes, database_labels=data.y, query_labels=data.query_labels)
    queries = fitted.model_.encode(data.queries)
    return [
        {name: score(db, queries, n).mean_average_precision for name, db in databases.items()}
        for n in lengths
    ]
