"""The bundled sample of real SIFT tracks, and one photo. sample/CREDITS.md has their credits."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

SAMPLE_FILE = "sift_tracks.npz"
SAMPLE_PHOTO = Path(__file__).parent / "sample" / "mountains.jpg"


@dataclass(frozen=True, eq=False)
class Sample:
    """One row for each keypoint, sorted by track.

    Attributes
    ----------
    descriptors
        OpenCV SIFT, of shape (n, 128).
    tracks
        The rows of a track, three or more, show one point of a photo in different views.
    photos
        The number of the row's photo in the credits.
    held_out
        True for every row of the photos that are kept for scoring.
    """

    descriptors: NDArray[np.uint8]
    tracks: NDArray[np.int64]
    photos: NDArray[np.int64]
    held_out: NDArray[np.bool_]


def load_sample() -> Sample:
    with np.load(Path(__file__).parent / "sample" / SAMPLE_FILE) as arrays:
        return Sample(**arrays)
