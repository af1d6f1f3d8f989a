"""Find the keypoints of a photo."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from halfhash._extras import require
from halfhash._memory import check_memory_for_sift
from halfhash._pixels import Image, shrunk_size

# SIFT's scale space takes some 250 bytes a pixel, which is 3 GB for a 12-megapixel photo.
MAX_SIDE = 1024
SIFT_FEATURES = 128


@dataclass(frozen=True, eq=False)
class Keypoints:
    """One row for each keypoint.

    `points` are (x, y) in pixels, `angles` are radians from the x axis towards the y axis, which
    points down, and `sizes` are in pixels. An extractor that has no angles or sizes gives NaN.
    """

    points: NDArray[np.float64]
    angles: NDArray[np.float64]
    sizes: NDArray[np.float64]
    descriptors: NDArray[Any]

    def __len__(self) -> int:
        return len(self.points)

    def __getitem__(self, rows: slice | NDArray[Any]) -> Self:
        return type(self)(
            self.points[rows], self.angles[rows], self.sizes[rows], self.descriptors[rows]
        )


def shrink_for_sift(image: Image, max_side: int = MAX_SIDE) -> Image:
    """Scale a grey image down with OpenCV's filter, on which users' stored descriptors depend."""
    if max(image.shape) <= max_side:
        return image
    cv2 = require("cv2")
    resized: Image = cv2.resize(image, shrunk_size(image, max_side), interpolation=cv2.INTER_AREA)
    return resized


def detect_sift(image: Image) -> Keypoints:
    """Detect OpenCV's SIFT keypoints, strongest first. A blank image gives none."""
    check_memory_for_sift(*image.shape)
    found, descriptors = require("cv2").SIFT_create().detectAndCompute(image, None)
    table = np.array([(*k.pt, k.angle, k.size, k.response) for k in found]).reshape(-1, 5)
    # OpenCV's descriptors are whole numbers from 0 to 255, held as floats.
    rows = descriptors.astype(np.uint8) if found else np.empty((0, SIFT_FEATURES), np.uint8)
    keypoints = Keypoints(table[:, :2], np.radians(table[:, 2]), table[:, 3], rows)
    return keypoints[np.argsort(-table[:, 4], kind="stable")]
