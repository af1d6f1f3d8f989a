"""Image sequences with their SIFT keypoints, extracted once for any number of models."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from halfhash._extras import require
from halfhash._files import StrPath
from halfhash._progress import task
from halfhash.bindings import Model, check_model
from halfhash.data._photos import SIFT_FEATURES, read_photo
from halfhash.evaluation._layout import find_pairs
from halfhash.evaluation._neighbors import euclidean_search
from halfhash.evaluation._pair_score import MatchScore, Pair, View, score_pairs

N_KEYPOINTS = 2_000


@dataclass(frozen=True, eq=False)
class Sequences:
    """What `read_sequences` gives and `matching` takes. Its attributes are not public."""

    pairs: tuple[Pair, ...]

    @cached_property
    def sift(self) -> MatchScore:
        return score_pairs(self.pairs, euclidean_search)

    @cached_property
    def root_sift(self) -> MatchScore:
        return score_pairs(self.pairs, lambda a, b: euclidean_search(_root(a), _root(b)))


def read_sequences(path: StrPath) -> Sequences:
    """Extract SIFT from Oxford or HPatches sequences, to pass to `matching` for several models."""
    files = find_pairs(path)
    paths = dict.fromkeys(image for pair in files for image in (pair.first, pair.other))
    views = {}
    with task("Extracting SIFT", len(paths)) as advance:
        for image in paths:
            views[image] = _extract(image)
            advance(1)
    return Sequences(
        tuple(Pair(p.sequence, views[p.first], views[p.other], p.homography) for p in files)
    )


def check_takes_sift(model: Model) -> None:
    check_model(model)
    if model.n_features != SIFT_FEATURES:
        raise ValueError(
            f"The model takes {model.n_features:,} features, and photos give SIFT's "
            f"{SIFT_FEATURES}. Use a model for SIFT, such as sift-256."
        )


def _extract(path: Path) -> View:
    """At full size and in OpenCV's own order, which breaks ties in the score."""
    image = read_photo(path, max_side=None)
    found, rows = require("cv2").SIFT_create(N_KEYPOINTS).detectAndCompute(image, None)
    points = np.array([keypoint.pt for keypoint in found]).reshape(-1, 2)
    return View(points, np.array(rows if found else (), np.uint8).reshape(-1, SIFT_FEATURES))


def _root(sift: NDArray[np.uint8]) -> NDArray[Any]:
    return np.asarray(np.sqrt(sift / sift.sum(axis=1, keepdims=True).clip(1)))
