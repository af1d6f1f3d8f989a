"""Read an image as its SIFT descriptors, strongest first."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from halfhash._photos import read_grey
from halfhash.data._formats.arrays import check_no_key
from halfhash.data._keypoints import detect_sift, shrink_for_sift

PHOTO_SUFFIXES = (
    ".jpg",
    ".jpeg",
    ".png",
    ".bmp",
    ".tif",
    ".tiff",
    ".webp",
    ".pgm",
    ".ppm",
    ".gif",
    ".avif",
    ".heic",
    ".heif",
)


def read(file: Path, key: str | None) -> NDArray[np.uint8]:
    check_no_key(key)
    try:
        image = read_grey(file)
    except ValueError as error:
        raise ValueError(str(error).replace(str(file), "it", 1)) from None
    return detect_sift(shrink_for_sift(image)).descriptors
