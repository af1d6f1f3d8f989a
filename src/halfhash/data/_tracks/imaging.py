"""The filters that draw views: Pillow's and SciPy's, or OpenCV's for SIFT."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from halfhash._extras import require
from halfhash._pixels import Image, shrink
from halfhash.data._keypoints import shrink_for_sift

Floats = NDArray[np.float64]


@dataclass(frozen=True)
class Imaging:
    """One library's filters.

    Attributes
    ----------
    shrink
        Takes an image and its longest side.
    warp
        Takes a photo, a homography, the view's width and height, and the factor of supersampling.
    blur
        Takes levels of `float_type`, and a standard deviation in pixels.
    """

    shrink: Callable[[Image, int], Image]
    warp: Callable[[Image, Floats, int, int, int], Image]
    blur: Callable[[NDArray[Any], float], NDArray[Any]]
    float_type: Any


def _pillow_warp(photo: Image, homography: Floats, width: int, height: int, factor: int) -> Image:
    import PIL.Image

    # Pillow maps the view back to the photo, and has whole coordinates at the corners of pixels.
    from_view = np.array([[1 / factor, 0, -0.5], [0, 1 / factor, -0.5], [0, 0, 1]])
    to_photo = np.array([[1, 0, 0.5], [0, 1, 0.5], [0, 0, 1]])
    back = to_photo @ np.linalg.inv(homography) @ from_view
    fine = PIL.Image.fromarray(photo).transform(
        (width * factor, height * factor),
        PIL.Image.Transform.PERSPECTIVE,
        (back / back[2, 2]).ravel()[:8].tolist(),
        PIL.Image.Resampling.BILINEAR,
        fillcolor=round(float(photo.mean())),
    )
    return np.array(fine.reduce(factor))


def _scipy_blur(levels: NDArray[Any], sigma: float) -> NDArray[Any]:
    # Imported here because SciPy would slow the start of every command.
    from scipy.ndimage import gaussian_filter

    return np.asarray(gaussian_filter(levels, sigma))


def _opencv_warp(photo: Image, homography: Floats, width: int, height: int, factor: int) -> Image:
    cv2 = require("cv2")
    shift = (factor - 1) / 2
    supersampled = np.array([[factor, 0, shift], [0, factor, shift], [0, 0, 1]]) @ homography
    fine = cv2.warpPerspective(
        photo, supersampled, (width * factor, height * factor), borderValue=float(photo.mean())
    )
    return np.asarray(cv2.resize(fine, (width, height), interpolation=cv2.INTER_AREA))


def _opencv_blur(levels: NDArray[Any], sigma: float) -> NDArray[Any]:
    return np.asarray(require("cv2").GaussianBlur(levels, (0, 0), sigma))


# CPUs and maths libraries differ in a float's last bit. In float32 that changes some pixels of
# every view once they are rounded to bytes, and in float64 about one pixel in 10^13.
PILLOW = Imaging(shrink, _pillow_warp, _scipy_blur, np.float64)
# SIFT needs OpenCV anyway, and a seed's SIFT tracks depend on these filters.
OPENCV = Imaging(shrink_for_sift, _opencv_warp, _opencv_blur, np.float32)
