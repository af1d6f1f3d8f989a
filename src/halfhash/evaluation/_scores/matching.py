"""Score codes by how well they match keypoints between views with a known homography."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from halfhash._extras import is_installed, require
from halfhash._files import StrPath
from halfhash._memory import check_memory_for_sift
from halfhash._photos import read_grey
from halfhash._progress import task
from halfhash.bindings import Model, check_model, extract, knn, pixel_model
from halfhash.data import SIFT_FEATURES
from halfhash.evaluation._scores.image_pairs import MatchScore, Pair, View, score_pairs
from halfhash.evaluation._scores.neighbors import euclidean_search
from halfhash.evaluation._scores.sequence_files import PairFiles, find_pairs

N_KEYPOINTS = 2_000


@dataclass(frozen=True, eq=False)
class Sequences:
    """What `read_sequences` gives and `matching` takes. Its attributes are not public."""

    # With SIFT's keypoints, or empty if OpenCV is not installed.
    pairs: tuple[Pair, ...]
    # Empty in a pickle from release 1.
    files: tuple[PairFiles, ...] = ()

    def pairs_for(self, model: Model) -> tuple[Pair, ...]:
        if model._front_end:
            return self._pixel_pairs
        if not self.pairs:
            require("cv2")
            raise ValueError("These sequences were read without OpenCV. Read them again.")
        return self.pairs

    @cached_property
    def _pixel_pairs(self) -> tuple[Pair, ...]:
        if not self.files:
            raise ValueError("These sequences hold only SIFT's keypoints. Read them again.")
        return _read_pairs(self.files, _extract_rows, "Extracting keypoints")

    @cached_property
    def sift(self) -> MatchScore:
        return score_pairs(self.pairs, euclidean_search)

    @cached_property
    def root_sift(self) -> MatchScore:
        return score_pairs(self.pairs, lambda a, b: euclidean_search(_root_sift(a), _root_sift(b)))


@dataclass(frozen=True)
class Matching(MatchScore):
    """A model's matching score.

    Attributes
    ----------
    mean_average_precision, by_sequence
        The mean over all image pairs, and over those of each sequence.
    precision_by_recall
        At recalls of 0, 0.01, ..., 1. A pair counts 0 at a recall that it never reaches.
    sift, root_sift
        The same three for the uncompressed descriptors, under Euclidean distance. They are None
        for a pixel model if OpenCV is not installed.
    """

    n_bits: int
    n_pairs: int
    sift: MatchScore | None
    root_sift: MatchScore | None


def matching(model: Model, sequences: StrPath | Sequences) -> Matching:
    """Match image 1 of each sequence against each of the others, on 2,000 keypoints.

    Every keypoint of image 1 takes its nearest code, which is correct if the homography puts the
    two within 3 pixels. The matches are ranked by the ratio of the nearest distance to the second.
    A pair's average precision is taken over the keypoints that have a counterpart that near.

    Parameters
    ----------
    model : Model
        A pixel model, which is scored on its own keypoints, or a model for OpenCV's SIFT.
    sequences : path, or the result of `read_sequences`
        A folder of sequences, or one sequence, in the Oxford or HPatches layout.

    Examples
    --------
    >>> scores = matching(halfhash.load("sift-256"), "oxford/")
    >>> scores.mean_average_precision, scores.sift.mean_average_precision
    """
    check_takes_photos(model)
    if not isinstance(sequences, Sequences):
        sequences = read_sequences(sequences)
    pairs = sequences.pairs_for(model)
    score = score_pairs(pairs, lambda a, b: knn(model.encode(a), model.encode(b)))
    return Matching(
        **vars(score),
        n_bits=model.n_bits,
        n_pairs=len(pairs),
        sift=sequences.sift if sequences.pairs else None,
        root_sift=sequences.root_sift if sequences.pairs else None,
    )


def read_sequences(path: StrPath) -> Sequences:
    """Read Oxford or HPatches sequences, to pass to `matching` for several models.

    SIFT is extracted at once if OpenCV is installed, and the pixel models' keypoints on first use.
    """
    files = find_pairs(path)
    pairs = _read_pairs(files, _extract_sift, "Extracting SIFT") if is_installed("cv2") else ()
    # The working folder may change before the images are read again.
    absolute = (replace(f, first=f.first.absolute(), other=f.other.absolute()) for f in files)
    return Sequences(pairs, tuple(absolute))


def check_takes_photos(model: Model) -> None:
    check_model(model)
    if model._front_end:
        pixel_model(model)
    elif model.n_features != SIFT_FEATURES:
        raise ValueError(
            f"The model takes {model.n_features:,} features, and photos give SIFT's "
            f"{SIFT_FEATURES}. Use a model for photos, such as pixels-256 or sift-256."
        )


def _read_pairs(
    files: Sequence[PairFiles], view_of: Callable[[Path], View], description: str
) -> tuple[Pair, ...]:
    paths = dict.fromkeys(image for pair in files for image in (pair.first, pair.other))
    views = {}
    with task(description, len(paths)) as advance:
        for image in paths:
            views[image] = view_of(image)
            advance(1)
    return tuple(Pair(p.sequence, views[p.first], views[p.other], p.homography) for p in files)


def _extract_rows(path: Path) -> View:
    found = extract(path, None, N_KEYPOINTS)
    return View(found.points.astype(np.float64), found.rows)


def _extract_sift(path: Path) -> View:
    """Detect SIFT at full size, and keep OpenCV's order, which breaks ties in the score."""
    image = read_grey(path)
    check_memory_for_sift(*image.shape)
    found, rows = require("cv2").SIFT_create(N_KEYPOINTS).detectAndCompute(image, None)
    points = np.array([keypoint.pt for keypoint in found]).reshape(-1, 2)
    return View(points, np.array(rows if found else (), np.uint8).reshape(-1, SIFT_FEATURES))


def _root_sift(sift: NDArray[np.uint8]) -> NDArray[Any]:
    return np.asarray(np.sqrt(sift / sift.sum(axis=1, keepdims=True).clip(1)))
