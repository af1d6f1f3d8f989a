"""Make tracks by detecting keypoints in synthetic views of a photo and joining them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from halfhash._pixels import Image
from halfhash._progress import task
from halfhash._threads import map_slices, thread_count
from halfhash.data._keypoints import Keypoints
from halfhash.data._tracks.extractors import Extractor, ExtractorLike, as_extractor
from halfhash.data._tracks.views import ViewSettings, keypoints_in_photo, random_view

Indices = NDArray[np.int64]

# How far a keypoint may lie from the first of its track, measured in the photo.
_MAX_PIXELS = 2.5
_MAX_RADIANS = 0.5
_MAX_OCTAVES = 0.5
_MIN_TRACK_ROWS = 3
# Rows that come without angles are taken to bear only this many degrees of rotation.
_UPRIGHT_ROTATION = 15
_NO_TRACK = -1
_DEFAULT_VIEWS = ViewSettings()


@dataclass(frozen=True, eq=False)
class Tracks:
    """One row for each keypoint, sorted by track and then by view.

    Attributes
    ----------
    descriptors
        The extractor's rows, as uint8 or float32.
    tracks
        Numbered from 0 with no gaps. A track has at least three rows, each from another view.
    photos, views
        The index of the row's photo, and of its view. View 0 is the photo itself.
    points
        The keypoint's (x, y) in the photo.
    """

    descriptors: NDArray[Any]
    tracks: Indices
    photos: Indices
    views: Indices
    points: NDArray[np.float64]


def make_tracks(
    photos: Sequence[Image],
    settings: ViewSettings = _DEFAULT_VIEWS,
    *,
    extractor: ExtractorLike | Extractor = "sift",
    random_state: int | None = 0,
    n_jobs: int | None = None,
) -> Tracks:
    """Detect keypoints in random views of each grey photo, and join them into tracks.

    A blank photo gives no rows. The result does not depend on `n_jobs`.
    """
    if not len(photos):
        raise ValueError("There are no photos. Tracks need at least one.")
    if settings.n_views < _MIN_TRACK_ROWS:
        raise ValueError(f"n_views is {settings.n_views}. A track needs {_MIN_TRACK_ROWS} or more.")
    if not isinstance(extractor, Extractor):
        extractor = as_extractor(extractor)
    threads = thread_count(n_jobs)
    seeds = np.random.SeedSequence(random_state).spawn(len(photos))
    parts, n_tracks = [], 0
    with task("Making tracks", len(photos)) as advance:
        for index, (photo, seed) in enumerate(zip(photos, seeds, strict=True)):
            _check_photo(photo, index)
            views = _detect_in_views(photo, settings, extractor, seed, threads)
            part = _tracks_of(views, join(views, extractor.drift), index, n_tracks)
            parts.append(part)
            n_tracks += len(np.unique(part.tracks))
            advance(1)
    return Tracks(*(concatenate([getattr(p, f.name) for p in parts]) for f in fields(Tracks)))


def concatenate(parts: Sequence[NDArray[Any]]) -> NDArray[Any]:
    """Skip empty parts, since an extractor that finds nothing does not show its rows' length."""
    return np.concatenate([part for part in parts if len(part)] or parts[:1])


def join(views: Sequence[Keypoints], drift: float = 0) -> Indices:
    """Return each keypoint's track, view after view. Keypoints are in the photo's coordinates.

    A keypoint that is near no track starts one. Of those in one view that are nearest to the same
    track, the closest joins it. The others get -1, since they would label one point twice.
    Near is within `drift` times the track's size, or a few pixels if that is more.
    """
    track_frames = np.empty((0, 4))
    labels = []
    for view in views:
        frames = np.column_stack([view.points, view.angles, np.log2(view.sizes)])
        keypoints, tracks = _near_pairs(frames, track_frames, drift)
        nearest = np.sort(np.unique(keypoints, return_index=True)[1])
        winners = nearest[np.unique(tracks[nearest], return_index=True)[1]]
        new = np.setdiff1d(np.arange(len(view)), keypoints)
        label = np.full(len(view), _NO_TRACK, np.int64)
        label[keypoints[winners]] = tracks[winners]
        label[new] = len(track_frames) + np.arange(len(new))
        track_frames = np.concatenate([track_frames, frames[new]])
        labels.append(label)
    return np.concatenate(labels)


def _near_pairs(
    a: NDArray[np.float64], b: NDArray[np.float64], drift: float
) -> tuple[Indices, Indices]:
    """Index pairs of the rows (x, y, angle, octave) within all tolerances, closest first."""
    # Imported here because SciPy would slow the start of every command.
    from scipy.spatial import KDTree

    radii = np.fmax(_MAX_PIXELS, drift * np.exp2(b[:, 3]))
    pairs = KDTree(a[:, :2]).sparse_distance_matrix(
        KDTree(b[:, :2]), radii.max(initial=_MAX_PIXELS), output_type="ndarray"
    )
    i, j = pairs["i"], pairs["j"]
    rotation = (a[i, 2] - b[j, 2] + math.pi) % math.tau - math.pi
    zoom = a[i, 3] - b[j, 3]
    errors = np.square([pairs["v"] / radii[j], rotation / _MAX_RADIANS, zoom / _MAX_OCTAVES])
    errors = np.nan_to_num(errors)  # An unknown angle or size agrees with any.
    order = np.lexsort((j, i, errors.sum(axis=0)))
    order = order[errors.max(axis=0)[order] <= 1]
    return i[order], j[order]


def _detect_in_views(
    photo: Image,
    settings: ViewSettings,
    extractor: Extractor,
    seed: np.random.SeedSequence,
    threads: int,
) -> list[Keypoints]:
    first = keypoints_in_photo(photo, photo, np.eye(3), extractor, settings.max_keypoints)
    if np.isnan(first.angles).any():
        settings = replace(settings, max_rotation=min(settings.max_rotation, _UPRIGHT_ROTATION))
    rngs = np.random.default_rng(seed).spawn(settings.n_views)[1:]

    def detect(part: slice) -> Keypoints:
        view = random_view(photo, settings, rngs[part.start], extractor.imaging)
        return keypoints_in_photo(photo, *view, extractor, settings.max_keypoints)

    return [first, *map_slices(detect, len(rngs), 1, threads)]


def _tracks_of(views: list[Keypoints], labels: Indices, photo: int, first_track: int) -> Tracks:
    _, inverse, lengths = np.unique(labels, return_inverse=True, return_counts=True)
    rows = np.flatnonzero((labels != _NO_TRACK) & (lengths[inverse] >= _MIN_TRACK_ROWS))
    rows = rows[np.argsort(labels[rows], kind="stable")]
    return Tracks(
        descriptors=concatenate([view.descriptors for view in views])[rows],
        tracks=first_track + np.unique(labels[rows], return_inverse=True)[1],
        photos=np.full(len(rows), photo, np.int64),
        views=np.repeat(np.arange(len(views)), [len(view) for view in views])[rows],
        points=np.concatenate([view.points for view in views])[rows],
    )


def _check_photo(photo: Image, index: int) -> None:
    if not isinstance(photo, np.ndarray):
        raise TypeError(f"Photo {index} is a {type(photo).__name__}. Read it into an array first.")
    if photo.dtype != np.uint8 or photo.ndim != 2 or not photo.size:
        raise ValueError(
            f"Photo {index} is {photo.dtype} of shape {photo.shape}. "
            "Convert it to grey: uint8 of shape (height, width)."
        )
