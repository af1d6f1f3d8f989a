"""The extractors that tracks can be made with: SIFT, the pixel front end, or a user's function."""

import threading
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from halfhash._extras import require
from halfhash._pixels import Image
from halfhash.bindings import extract
from halfhash.data._keypoints import Keypoints, detect_sift
from halfhash.data._tracks.imaging import OPENCV, PILLOW, Imaging

ExtractorLike = str | Callable[[Image], Any]

_FORMS = "(points, rows), (points, rows, sizes, angles), or OpenCV's (keypoints, descriptors)"


@dataclass(frozen=True)
class Extractor:
    """A way to find keypoints, and what making tracks must know of it.

    Attributes
    ----------
    detect
        Takes a grey image and the number of keypoints wanted, which it may exceed.
    reach
        How far from its centre a keypoint's row looks, in keypoint sizes.
    drift
        How far a large keypoint may move between views, in keypoint sizes.
    """

    name: str
    detect: Callable[[Image, int], Keypoints]
    reach: float
    drift: float = 0
    imaging: Imaging = PILLOW


def _detect_pixels(image: Image, n_keypoints: int) -> Keypoints:
    return _as_keypoints(extract(image, None, n_keypoints), image)


SIFT = Extractor("SIFT", lambda image, _: detect_sift(image), reach=3, imaging=OPENCV)
PIXELS = Extractor("the pixel front end", _detect_pixels, reach=1, drift=0.1)


def as_extractor(extractor: ExtractorLike) -> Extractor:
    if callable(extractor):
        return Extractor("the extractor", _UsersFunction(extractor), reach=1)
    if not isinstance(extractor, str) or extractor not in ("sift", "pixels"):
        raise ValueError(
            f"extractor is {extractor!r}. Give 'sift', 'pixels', or a function of a grey image."
        )
    if extractor == "pixels":
        return PIXELS
    require("cv2")
    return SIFT


class _UsersFunction:
    def __init__(self, function: Callable[[Image], Any]) -> None:
        self._function = function
        # The function may share a detector or a network between calls, and reuse its buffers.
        self._one_at_a_time = threading.Lock()
        self._n_features: int | None = None

    def __call__(self, image: Image, n_keypoints: int) -> Keypoints:
        with self._one_at_a_time:
            found = _as_keypoints(self._function(image.copy()), image)
            if len(found):
                width = found.descriptors.shape[1]
                self._n_features = self._n_features or width
                if width != self._n_features:
                    raise ValueError(
                        f"The extractor gave rows of {self._n_features:,} features and then of "
                        f"{width:,}. Give one row for each keypoint, always of the same length."
                    )
        # An extractor with no orientation may give one angle, such as -1, to every keypoint.
        if len(found) > 1 and not np.ptp(found.angles):
            found.angles[:] = np.nan
        return found


def _as_keypoints(result: Any, image: Image) -> Keypoints:
    """Check and copy what an extractor returned. Sizes and angles that it lacks are NaN."""
    points, rows, sizes, angles = _fields(result)
    if rows is None or _is_empty(points):
        return Keypoints(np.empty((0, 2)), np.empty(0), np.empty(0), np.empty((0, 0), np.uint8))
    points = _numbers("points", points, (None, 2), "an x and a y for each keypoint").astype(float)
    height, width = image.shape
    # Refinement may carry a point a little past the edge.
    if (outside := ((points < -2) | (points > [width + 1, height + 1])).any(axis=1)).any():
        x, y = points[outside.argmax()]
        raise ValueError(
            f"The extractor gave the point ({x:g}, {y:g}) in an image {width} wide and {height} "
            "high. Give (x, y) in that image's pixels, and not (row, column)."
        )
    rows = _numbers("rows", rows, (len(points), None), "one row for each point")
    sizes, angles = (
        np.full(len(points), np.nan)
        if values is None
        else _numbers(name, values, (len(points),), "one for each point, or None").astype(float)
        for name, values in (("sizes", sizes), ("angles", angles))
    )
    if (sizes <= 0).any():
        raise ValueError(f"The extractor gave a size of {sizes.min():g}. Give pixels, or None.")
    rows = rows.astype(np.uint8 if rows.dtype in (np.uint8, np.bool_) else np.float32)
    return Keypoints(points, np.radians(angles), sizes, rows)


def _fields(result: Any) -> tuple[Any, ...]:
    """The points, rows, sizes and angles of any form of result."""
    if hasattr(result, "points") and hasattr(result, "rows"):
        return tuple(getattr(result, name, None) for name in ("points", "rows", "sizes", "angles"))
    if not isinstance(result, tuple | list) or not 2 <= len(result) <= 4:
        length = f" of length {len(result)}" if isinstance(result, tuple | list) else ""
        raise ValueError(f"The extractor returned {type(result).__name__}{length}. Give {_FORMS}.")
    points, rows = result[:2]
    sizes, angles = (*result[2:], None, None)[:2]
    is_list = isinstance(points, tuple | list) and len(points)
    if rows is None or not (is_list and hasattr(points[0], "pt")):
        return points, rows, sizes, angles
    rows = _numbers("descriptors", rows, (len(points), None), "one row for each keypoint")
    table = np.array([(*k.pt, k.size, k.angle, k.response) for k in points])
    order = np.argsort(-table[:, 4], kind="stable")
    table = table[order]
    return table[:, :2], rows[order], table[:, 2] if table[:, 2].any() else None, table[:, 3]


def _is_empty(points: Any) -> bool:
    return not points if isinstance(points, tuple | list) else np.shape(points)[:1] == (0,)


def _numbers(name: str, values: Any, shape: tuple[int | None, ...], remedy: str) -> NDArray[Any]:
    """Check for finite numbers in `shape`, where None stands for any length but zero."""
    try:
        array = np.asarray(values)
    except (TypeError, ValueError, RuntimeError) as error:
        raise ValueError(f"The extractor's {name} are no array ({error}). Give {remedy}.") from None
    if array.dtype.kind not in "buif":
        raise ValueError(f"The extractor's {name} are of type {array.dtype}. Give numbers.")
    if array.ndim != len(shape) or not all(
        found and needed in (None, found) for found, needed in zip(array.shape, shape, strict=True)
    ):
        needed = str(shape).replace("None", "n")
        raise ValueError(
            f"The extractor's {name} have shape {array.shape}, and {needed} is needed. "
            f"Give {remedy}."
        )
    if not np.isfinite(array).all():
        raise ValueError(f"The extractor's {name} hold NaN or infinity. Leave such keypoints out.")
    return array
