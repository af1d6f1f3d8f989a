"""JSD selection over any method's bits and random projections."""

from copy import deepcopy
from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.base import clone

from halfhash.bindings import Rows, Spec
from halfhash.trainer._base import Hasher
from halfhash.trainer._labels.labels import Labels
from halfhash.trainer._linalg.centred import CentredRows
from halfhash.trainer._linalg.hyperplanes import Hyperplanes, Weights
from halfhash.trainer._memory import MemoryEstimate, add_estimates
from halfhash.trainer._parameters import Seed, check_count, check_fraction
from halfhash.trainer._selection.candidates import selection_memory
from halfhash.trainer._selection.jsd import select_by_jsd
from halfhash.trainer._selection.pool import CandidatePool

# Parameters that JSD shares with its estimator, and the value of each that means "not given".
_SHARED = {"n_bits": None, "n_clusters": None, "weights": "auto"}


class JSD(Hasher):
    """The `-jsd` form of a method: sections 4.2 and 4.3 of the JSD paper (ICCV 2013).

    The candidates are the estimator's `n_bits` bits and random hyperplanes through the mean.
    Algorithm 1 chooses `n_bits` of them. Once no candidate adds information about the labels, later
    bits follow the rule of `HalfJSD`. The model records which bits came from the estimator.

    Parameters
    ----------
    estimator : a transformer of `halfhash.trainer`
        It is copied, and trained with the seed and the threads given here.
    n_bits : int or None
        Number of bits in the code. None uses the estimator's `n_bits`.
    n_candidates : int
        Number of random projections. Each takes one bit of memory per row.
    n_clusters : int or None
        Number of k-means clusters to use as classes when `y` is None. The default is the
        estimator's, or else 100, or the square root of the row count if that is less.
    min_cell_share : float
        The early stop, as in `HalfJSD`.
    weights : "auto", "int8" or "float32"
        How linear bits are stored, the estimator's included. "auto" is the estimator's choice, or
        else int8 if the training values are all bytes.
    random_state : int, RandomState, Generator or None
        Seed of the estimator, the projections and k-means. None draws a new seed.

    Examples
    --------
    >>> from halfhash.trainer import ITQ
    >>> X = np.random.default_rng(0).random((100, 16))
    >>> JSD(ITQ(n_bits=8)).fit_transform(X, X[:, 3] > 0.5).shape
    (100, 8)
    """

    def __init__(
        self,
        estimator: Hasher,
        n_bits: int | None = None,
        *,
        n_candidates: int = 10_000,
        n_clusters: int | None = None,
        min_cell_share: float = 1e-4,
        weights: Weights = "auto",
        random_state: Seed = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.estimator = estimator
        self.n_bits = n_bits  # type: ignore[assignment]
        self.n_candidates = n_candidates
        self.n_clusters = n_clusters
        self.min_cell_share = min_cell_share
        self.weights = weights
        self.random_state = random_state
        self.n_jobs = n_jobs

    @property
    def _method(self) -> str:  # type: ignore[override]
        return f"{self.estimator._method}-jsd"

    @property
    def _requested_bits(self) -> Any:
        return self._shared()["n_bits"]

    def _estimate_memory(self, n_rows: int, n_features: int) -> MemoryEstimate:
        shared = self._shared()
        count = int(self.n_candidates) + int(shared["n_bits"])
        own = self._configured(shared)._estimate_memory(n_rows, n_features)
        return add_estimates(own, selection_memory(n_rows, count, stored=count))

    def _configured(self, shared: dict[str, Any]) -> Hasher:
        estimator: Hasher = clone(self.estimator)
        estimator.set_params(**{k: v for k, v in shared.items() if k in estimator.get_params()})
        return estimator

    def _learn(self, X: Rows, y: Any, rng: np.random.Generator, threads: int) -> Spec:
        check_count("n_candidates", self.n_candidates, minimum=0)
        check_fraction("min_cell_share", self.min_cell_share)
        shared = self._shared()
        n_bits = shared["n_bits"]
        linear = Hyperplanes(CentredRows(X, threads), shared["weights"], n_bits)
        # A copy of the unused generator makes the estimator learn the same bits as it would alone.
        own_rng = deepcopy(rng)
        labels = Labels.of(X, y, shared["n_clusters"], rng)
        estimator = self._configured(shared)
        if y is None and hasattr(estimator, "n_clusters"):
            y = labels.classes  # It would otherwise find clusters of its own.
        pool = CandidatePool(
            estimator._learn(X, y, own_rng, threads), linear, self.n_candidates, rng
        )
        selection = select_by_jsd(
            pool.candidates(X, threads),
            labels,
            n_bits,
            min_cell_share=self.min_cell_share,
            rng=rng,
            threads=threads,
        )
        from_method = (selection.chosen < n_bits).tolist()
        record: dict[str, Any] = labels.record() | selection.record()
        record["per_bit"]["from_method"] = from_method
        return replace(pool.take(selection.chosen), training=record)

    def _shared(self) -> dict[str, Any]:
        """The effective value of each shared parameter."""
        if not isinstance(self.estimator, Hasher) or isinstance(self.estimator, JSD):
            raise TypeError(
                f"JSD's estimator is {self.estimator!r}. Give another method, as in JSD(ITQ())."
            )
        given = {name: getattr(self, name) for name in _SHARED}
        return {
            name: getattr(self.estimator, name, value) if value == _SHARED[name] else value
            for name, value in given.items()
        }

    def _parameters(self) -> dict[str, Any]:
        """The parameters of both estimators in one flat dictionary, as `train` takes them."""
        parameters = self.estimator._parameters() | super()._parameters() | self._shared()
        del parameters["estimator"]
        return parameters
