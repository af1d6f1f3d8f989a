"""The part of `halfhash demo` that goes from two photos to a picture of their matches."""

import io
from dataclasses import dataclass
from functools import partial
from timeit import repeat

import numpy as np
import PIL.Image
from numpy.typing import NDArray

from halfhash._files import write_bytes
from halfhash._photos import read_photo
from halfhash._pixels import Image
from halfhash.bindings import extract, load
from halfhash.data import SAMPLE_PHOTO
from halfhash.evaluation import N_KEYPOINTS, TOLERANCE_PIXELS, match_images

_MODEL = "pixels-256"
# Maps the second view into the photo, with pixel corners at whole numbers, as Pillow has them.
# The camera has come closer, turned by about 20 degrees and tilted.
_VIEW_TO_PHOTO = np.array([[0.72, -0.22, 205], [0.26, 0.60, 15], [0.00018, -0.00008, 1]])
_EXPOSURE = 0.8


@dataclass(frozen=True)
class PhotoPair:
    """A match is correct if it lies within 3 pixels of where the second view was rendered."""

    model: str
    width: int
    height: int
    n_keypoints: tuple[int, int]
    extraction_ms: float
    n_matches: int
    n_correct: int


def match_sample_photo(first: str, second: str, picture: str) -> PhotoPair:
    """Write the bundled photo, a second view rendered from it, and a picture of their matches."""
    photo, model = read_photo(SAMPLE_PHOTO), load(_MODEL)
    view_file, view = as_jpeg(warp(PIL.Image.fromarray(photo), _VIEW_TO_PHOTO, photo.shape[1::-1]))
    matches = match_images(model, photo, view)
    write_bytes(first, SAMPLE_PHOTO.read_bytes())
    write_bytes(second, view_file)
    matches.plot(picture)

    assert matches.points_a is not None
    assert matches.points_b is not None
    mapped = np.c_[matches.points_b + 0.5, np.ones(len(matches.pairs))] @ _VIEW_TO_PHOTO.T
    errors = np.hypot(*(mapped[:, :2] / mapped[:, 2:] - 0.5 - matches.points_a).T)
    return PhotoPair(
        model=_MODEL,
        width=photo.shape[1],
        height=photo.shape[0],
        n_keypoints=(matches.n_a, matches.n_b),
        extraction_ms=1e3 * min(repeat(partial(extract, photo, model, N_KEYPOINTS), number=1)),
        n_matches=len(errors),
        n_correct=int((errors < TOLERANCE_PIXELS).sum()),
    )


def warp(
    photo: PIL.Image.Image, to_photo: NDArray[np.float64], size: tuple[int, int]
) -> PIL.Image.Image:
    coefficients = (to_photo / to_photo[2, 2]).ravel()[:8].tolist()
    return photo.transform(
        size, PIL.Image.Transform.PERSPECTIVE, coefficients, PIL.Image.Resampling.BICUBIC
    )


def as_jpeg(view: PIL.Image.Image) -> tuple[bytes, Image]:
    """The contents of a JPEG file of the view, a little darker, and the pixels that it holds."""
    file = io.BytesIO()
    view.point(lambda level: round(level * _EXPOSURE)).save(file, "JPEG", quality=85)
    return file.getvalue(), read_photo(PIL.Image.open(file))
