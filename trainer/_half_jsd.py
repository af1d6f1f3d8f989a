"""rHALF-JSD: comparisons of features chosen by Jensen-Shannon divergence."""

from typing import Any

import numpy as np

from halfhash.bindings import HalfBits, Rows, Spec
from halfhash.trainer._base import Hasher
from halfhash.trainer._labels.labels import Labels
from halfhash.trainer._memory import MemoryEstimate
from halfhash.trainer._parameters import Seed, check_fraction
from halfhash.trainer._selection.half import check_half_tests, half_candidates, half_test_memory
from halfhash.trainer._selection.jsd import select_by_jsd


class HalfJSD(Hasher):
    """Tests `x[i] > x[j]` chosen greedily for their mutual information with the labels.

    This is `rhalf-jsd`, Algorithm 1 of the JSD paper (ICCV 2013) over the tests of its section
    4.4. Once no test adds information, later bits are those most relevant to the labels on
    their own and least redundant with the bits already chosen. No test is chosen twice.

    Parameters
    ----------
    min_cell_share : float
        The early stop: rows that share a code are left out of the search once they hold less
        than this fraction of the labels.
    random_state : int, RandomState, Generator or None
        Seed of the samples and of k-means. None draws a new seed.

    Examples
    --------
    >>> X = np.random.default_rng(0).random((100, 16))
    >>> y = X[:, 3] > X[:, 5]
    >>> bits = HalfJSD(n_bits=8).fit_transform(X, y)
    >>> len(set(bits[y, 0]))
    1
    """

    _method = "rhalf-jsd"

    def __init__(
        self,
        n_bits: int = 128,
        *,
        n_candidates: int | None = None,
        n_clusters: int | None = None,
        min_cell_share: float = 1e-4,
        random_state: Seed = 0,
        n_jobs: int | None = None,
    ) -> None:
        super().__init__(n_bits, random_state=random_state, n_jobs=n_jobs)
        self.n_candidates = n_candidates
        self.n_clusters = n_clusters
        self.min_cell_share = min_cell_share

    def _estimate_memory(self, n_rows: int, n_features: int) -> MemoryEstimate:
        return half_test_memory(n_rows, n_features, self.n_candidates)

    def _learn(self, X: Rows, y: Any, rng: np.random.Generator, threads: int) -> Spec:
        check_half_tests(X.shape[1], self.n_bits, self.n_candidates)
        check_fraction("min_cell_share", self.min_cell_share)
        labels = Labels.of(X, y, self.n_clusters, rng)
        pairs, candidates = half_candidates(X, self.n_candidates, rng, threads, allow_int8=True)
        selection = select_by_jsd(
            candidates,
            labels,
            self.n_bits,
            min_cell_share=self.min_cell_share,
            rng=rng,
            threads=threads,
        )
        record = labels.record() | {"n_candidates": len(pairs)} | selection.record()
        return Spec.of(X.shape[1], HalfBits(pairs[selection.chosen]), training=record)
