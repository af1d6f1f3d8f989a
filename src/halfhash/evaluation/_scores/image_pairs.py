"""The matching score of image pairs with a known homography, for any descriptor."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

TOLERANCE_PIXELS = 3.0
RECALLS = np.linspace(0, 1, 101)

# Takes queries and a database, and returns the distances and indices of the two nearest rows.
Search = Callable[[NDArray[Any], NDArray[Any]], tuple[NDArray[Any], NDArray[Any]]]


@dataclass(frozen=True, eq=False)
class View:
    points: NDArray[np.float64]
    descriptors: NDArray[Any]


@dataclass(frozen=True, eq=False)
class Pair:
    sequence: str
    first: View
    other: View
    homography: NDArray[np.float64]

    @cached_property
    def expected(self) -> NDArray[np.float64]:
        """Where each keypoint of the first image lies in the other."""
        mapped = self.first.points @ self.homography[:, :2].T + self.homography[:, 2]
        return np.asarray(mapped[:, :2] / np.where(mapped[:, 2:] == 0, 1e-12, mapped[:, 2:]))

    @cached_property
    def n_matchable(self) -> int:
        # Imported late, so that `inspect`, `match` and `bench` never wait for SciPy.
        from scipy.spatial import KDTree

        return int((KDTree(self.other.points).query(self.expected)[0] < TOLERANCE_PIXELS).sum())


@dataclass(frozen=True)
class MatchScore:
    """How well one descriptor matches. Each value is a mean over image pairs, from 0 to 1.

    Attributes
    ----------
    mean_average_precision
        The matching score.
    by_sequence
        The score of each sequence.
    precision_by_recall
        At recalls of 0, 0.01, ..., 1. A pair counts 0 at a recall that it never reaches.
    """

    mean_average_precision: float
    by_sequence: dict[str, float]
    precision_by_recall: tuple[float, ...]


def score_pairs(pairs: Sequence[Pair], search: Search) -> MatchScore:
    scores, curves = np.zeros(len(pairs)), np.zeros((len(pairs), len(RECALLS)))
    for place, pair in enumerate(pairs):
        if pair.n_matchable and len(pair.other.points) > 1:
            precisions = _precision_at_each_correct_match(pair, search)
            scores[place] = precisions.sum() / pair.n_matchable
            recalls = np.arange(1, len(precisions) + 1) / pair.n_matchable
            curves[place] = np.append(precisions, 0)[recalls.searchsorted(RECALLS - 1e-12)]
    names = np.array([pair.sequence for pair in pairs])
    return MatchScore(
        float(scores.mean()),
        {name: float(scores[names == name].mean()) for name in dict.fromkeys(names.tolist())},
        tuple(curves.mean(axis=0).tolist()),
    )


def _precision_at_each_correct_match(pair: Pair, search: Search) -> NDArray[np.float64]:
    distances, indices = search(pair.first.descriptors, pair.other.descriptors)
    nearest, second = distances.T
    ratios = np.divide(nearest, second, out=np.ones(len(second)), where=second > 0)
    # Exact matches all have a ratio of 0. Rank them by the second distance, largest first.
    ratios = np.where(ratios == 0, -second, ratios)
    errors = np.hypot(*(pair.other.points[indices[:, 0]] - pair.expected).T)
    ranks = np.flatnonzero(errors[ratios.argsort(kind="stable")] < TOLERANCE_PIXELS) + 1
    return np.arange(1, len(ranks) + 1) / ranks
