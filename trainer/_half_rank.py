"""half-rank: comparisons of features chosen for Hamming ranking."""

from typing import Any

import numpy as np

from halfhash.bindings import HalfBits, Rows, Spec
from halfhash.trainer._base import Hasher
from halfhash.trainer._labels.labels import Labels
from halfhash.trainer._memory import FEWER_BITS, MemoryEstimate, add_estimates, advice_to_lower
from halfhash.trainer._parameters import Seed, check_count
from halfhash.trainer._selection.half import check_half_tests, half_candidates, half_test_memory
from halfhash.trainer._selection.ranking import select_by_ranking


class HalfRank(Hasher):
    """Tests `x[i] > x[j]` chosen greedily to rank a row's own class before the others.

    This is `half-rank`, the default method. Each test is chosen for the triplets of rows that the
    bits before it still rank badly, so every prefix is a good code. No test repeats.

    Parameters
    ----------
    n_triplets : int
        Number of triplets drawn for each bit. Time grows linearly with it, and quality slowly.
    random_state : int, RandomState, Generator or None
        Seed of the samples and of k-means. None draws a new seed.

    Examples
    --------
    >>> X = np.random.default_rng(0).random((100, 16))
    >>> y = X[:, 3] > X[:, 5]
    >>> bits = HalfRank(n_bits=8).fit_transform(X, y)
    >>> len(set(bits[y, 0]))
    1
    """

    _method = "half-rank"

    def __init__(
        self,
        n_bits: int = 128,
        *,
        n_triplets: int = 30_000,
        n_candidates: int | None = None,
        n_clusters: int | None = None,
        random_state: Seed = 0,
        n_jobs: int | None = None,
    ) -> None:
        super().__init__(n_bits, random_state=random_state, n_jobs=n_jobs)
        self.n_triplets = n_triplets
        self.n_candidates = n_candidates
        self.n_clusters = n_clusters

    def _estimate_memory(self, n_rows: int, n_features: int) -> MemoryEstimate:
        own = {
            FEWER_BITS: n_rows * int(self.n_bits) // 8,
            advice_to_lower("n_triplets"): 100 * int(self.n_triplets),
        }
        return add_estimates(own, half_test_memory(n_rows, n_features, self.n_candidates))

    def _learn(self, X: Rows, y: Any, rng: np.random.Generator, threads: int) -> Spec:
        check_half_tests(X.shape[1], self.n_bits, self.n_candidates)
        check_count("n_triplets", self.n_triplets)
        labels = Labels.of(X, y, self.n_clusters, rng)
        pairs, candidates = half_candidates(X, self.n_candidates, rng, threads)
        chosen = select_by_ranking(
            candidates, labels, self.n_bits, n_triplets=self.n_triplets, rng=rng, threads=threads
        )
        record = labels.record() | {"n_candidates": len(pairs)}
        return Spec.of(X.shape[1], HalfBits(pairs[chosen]), training=record)
