"""Lowe's key files: "count length", then each keypoint's y, x, scale, angle and descriptor."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from halfhash.data._formats.arrays import check_no_key

_GEOMETRY_VALUES = 4
_MAX_HEADER_DIGITS = 18


def read(file: Path, key: str | None) -> NDArray[np.uint8]:
    check_no_key(key)
    words = file.read_bytes().removeprefix(b"\xef\xbb\xbf").split()
    header = [int(word) for word in words[:2] if word.isdigit() and len(word) <= _MAX_HEADER_DIGITS]
    if len(header) != 2 or not header[1]:
        raise ValueError(
            "it does not start with the count of keypoints and their length, such as '638 128', "
            "so it is not one of Lowe's key files. Export the features in that text format."
        )
    n_rows, length = header
    needed, present = n_rows * (_GEOMETRY_VALUES + length), len(words) - 2
    if needed != present:
        raise ValueError(
            f"{'it is cut short' if present < needed else 'more follows its keypoints'}: "
            f"{n_rows:,} keypoints of length {length:,} take {needed:,} numbers, and it has "
            f"{present:,}. Write or copy it again."
        )
    try:
        table = np.array(list(map(float, words[2:]))).reshape(n_rows, _GEOMETRY_VALUES + length)
    except ValueError:
        raise ValueError("it holds text that is not a number. Write or copy it again.") from None
    descriptors = table[:, _GEOMETRY_VALUES:]
    wrong = np.argwhere(descriptors != descriptors.round().clip(0, 255))
    if len(wrong):
        raise ValueError(
            f"keypoint {wrong[0, 0]:,} (counting from 0) holds {descriptors[*wrong[0]]:g}, and "
            "this format has whole numbers from 0 to 255. Save other descriptors as .npy."
        )
    return descriptors.astype(np.uint8)
