"""Read a photo, and find its SIFT keypoints."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from halfhash._extras import require
from halfhash._files import StrPath

Image = NDArray[np.uint8]

# SIFT's scale space takes some 250 bytes a pixel, which is 3 GB for a 12-megapixel photo.
MAX_SIDE = 1024
SIFT_FEATURES = 128


@dataclass(frozen=True, eq=False)
class Keypoints:
    """One row for each keypoint.

    `points` are (x, y) in pixels, `angles` are radians from the x axis towards the y axis, which
    points down, and `sizes` are OpenCV's diameters in pixels.
    """

    points: NDArray[np.float64]
    angles: NDArray[np.float64]
    sizes: NDArray[np.float64]
    descriptors: NDArray[np.uint8]

    def __len__(self) -> int:
        return len(self.points)

    def __getitem__(self, rows: slice | NDArray[Any]) -> Self:
        return type(self)(
            self.points[rows], self.angles[rows], self.sizes[rows], self.descriptors[rows]
        )


def read_photo(path: StrPath, max_side: int | None = MAX_SIDE) -> Image:
    """Read a photo in greyscale, apply its EXIF orientation, and shrink it to `max_side`."""
    cv2 = require("cv2")
    # Python opens the file, because OpenCV cannot open a non-ASCII path on Windows.
    # It is memory-mapped, so that a video among the photos is refused after its first bytes.
    file = Path(path)
    is_mappable = file.is_file() and file.stat().st_size
    content = (
        np.memmap(file, mode="r") if is_mappable else np.frombuffer(file.read_bytes(), np.uint8)
    )
    try:
        image: Image | None = cv2.imdecode(content, cv2.IMREAD_GRAYSCALE)
    except cv2.error:
        image = None
    # Older OpenCV leaves a Radiance HDR file in colour.
    if image is None or image.ndim != 2:
        raise ValueError(
            f"{path} is damaged, or is not an image that OpenCV reads. Save it as JPEG or PNG."
        )
    return image if max_side is None else shrink(image, max_side)


def shrink(image: Image, max_side: int = MAX_SIDE) -> Image:
    """Scale the image down, if need be, so that no side is longer than `max_side`."""
    if max(image.shape) <= max_side:
        return image
    size = [max(1, round(side * max_side / max(image.shape))) for side in image.shape[::-1]]
    cv2 = require("cv2")
    resized: Image = cv2.resize(image, size, interpolation=cv2.INTER_AREA)
    return resized


def detect_sift(image: Image) -> Keypoints:
    """Detect OpenCV's SIFT keypoints, strongest first. A blank image gives none."""
    found, descriptors = require("cv2").SIFT_create().detectAndCompute(image, None)
    table = np.array([(*k.pt, k.angle, k.size, k.response) for k in found]).reshape(-1, 5)
    # OpenCV's descriptors are whole numbers from 0 to 255, held as floats.
    rows = descriptors.astype(np.uint8) if found else np.empty((0, SIFT_FEATURES), np.uint8)
    keypoints = Keypoints(table[:, :2], np.radians(table[:, 2]), table[:, 3], rows)
    return keypoints[np.argsort(-table[:, 4], kind="stable")]
