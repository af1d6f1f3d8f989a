"""SIFT10K under the JSD paper's protocol, and under one with held-out queries.

In the paper, class c is the 100 true neighbours of query c, so the labels are the test's own
answers. That serves only to compare with the paper. The held-out protocol takes its labels from
half of the queries and scores the other half.
"""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

import halfhash
from halfhash.evaluation import Retrieval, retrieval


@dataclass(frozen=True, eq=False)
class Protocol:
    base: NDArray[Any]
    # For each base row, a 0/1 tag for each labelling query. None leaves the classes to k-means.
    labels: NDArray[np.bool_] | None
    queries: NDArray[Any]
    neighbors: NDArray[Any]

    def score(self, model: halfhash.Model) -> Retrieval:
        return retrieval(model, self.base, self.queries, neighbors=self.neighbors)

    def held_out(self, seed: int) -> "Protocol":
        """Labels from a random half of the queries, and only the other half to score."""
        seen, unseen = np.array_split(np.random.default_rng(seed).permutation(len(self.queries)), 2)
        labels = neighbor_tags(self.neighbors[seen], len(self.base))
        return Protocol(self.base, labels, self.queries[unseen], self.neighbors[unseen])


def neighbor_tags(neighbors: NDArray[Any], n_rows: int) -> NDArray[np.bool_]:
    """A (rows, queries) matrix in which tag c marks the neighbours of query c."""
    tags = np.zeros((n_rows, len(neighbors)), bool)
    tags[neighbors, np.arange(len(neighbors))[:, None]] = True
    return tags


def paper_protocol(folder: Path) -> Protocol:
    base, queries, neighbors = (
        halfhash.data.read(folder / f"siftsmall_{name}")
        for name in ("base.fvecs", "query.fvecs", "groundtruth.ivecs")
    )
    return Protocol(base, neighbor_tags(neighbors, len(base)), queries, neighbors)
