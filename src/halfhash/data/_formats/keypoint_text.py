"""Keypoints as text: a header, then each keypoint's geometry and descriptor.

Lowe and COLMAP write "count length", and four values of geometry. Oxford's regions have the length
and the count on a line each, and five values. VLFeat writes no header, and four values.
"""

import gzip
import zlib
from contextlib import suppress
from io import BufferedIOBase
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from halfhash.data._formats.arrays import check_no_key
from halfhash.data._formats.errors import translate_errors

SUFFIXES = (".sift", ".key")

_POINT_VALUES, _REGION_VALUES = 4, 5
_VLFEAT_LENGTH = 128
_MAX_HEADER_DIGITS = 18
_MAX_LINE_BYTES = 1 << 16
_BYTE_ORDER_MARK = b"\xef\xbb\xbf"
_GZIP_ERRORS = gzip.BadGzipFile, EOFError, zlib.error


def holds_keypoints(file: Path) -> bool:
    """COLMAP's and Oxford's keypoints share .txt with tables, and their header tells them apart."""
    name = file.name.lower().removesuffix(".gz")
    if name.endswith(".txt"):
        with suppress(OSError, *_GZIP_ERRORS), _open(file) as stream:
            first, second, third = (stream.readline(_MAX_LINE_BYTES).split() for _ in range(3))
            if len(first) == 2 and len(header := _whole_numbers(first)) == 2:
                return len(second) == _POINT_VALUES + header[1]
            if (
                len(first) == len(second) == 1
                and len(header := _whole_numbers(first + second)) == 2
            ):
                return len(third) == _REGION_VALUES + header[0]
    return name.endswith(SUFFIXES)


def read(file: Path, key: str | None) -> NDArray[np.uint8]:
    check_no_key(key)
    with translate_errors("a gzip file", *_GZIP_ERRORS), _open(file) as stream:
        content = stream.read().removeprefix(_BYTE_ORDER_MARK).lstrip()
    words = content.split()
    n_header, n_rows, n_geometry, length = _layout(content.partition(b"\n")[0].split(), words)
    needed, present = n_rows * (n_geometry + length), len(words) - n_header
    if needed != present:
        raise ValueError(
            f"{'it is cut short' if present < needed else 'more follows its keypoints'}: "
            f"{n_rows:,} keypoints of length {length:,} take {needed:,} numbers, and it has "
            f"{present:,}. Write or copy it again."
        )
    try:
        table = np.array(list(map(float, words[n_header:]))).reshape(n_rows, n_geometry + length)
    except ValueError:
        raise ValueError("it holds text that is not a number. Write or copy it again.") from None
    descriptors = table[:, n_geometry:]
    wrong = np.argwhere(descriptors != descriptors.round().clip(0, 255))
    if len(wrong):
        raise ValueError(
            f"keypoint {wrong[0, 0]:,} (counting from 0) holds {descriptors[*wrong[0]]:g}, and "
            "this format has whole numbers from 0 to 255. Save other descriptors as .npy."
        )
    return descriptors.astype(np.uint8)


def _open(file: Path) -> BufferedIOBase:
    return gzip.open(file) if file.suffix.lower() == ".gz" else file.open("rb")


def _whole_numbers(words: list[bytes]) -> list[int]:
    digits = (word.removeprefix(_BYTE_ORDER_MARK) for word in words[:2])
    return [int(word) for word in digits if word.isdigit() and len(word) <= _MAX_HEADER_DIGITS]


def _layout(first_line: list[bytes], words: list[bytes]) -> tuple[int, int, int, int]:
    """Return the header's length, the keypoints' count, and the lengths of each one's two parts."""
    if len(first_line) == _POINT_VALUES + _VLFEAT_LENGTH:
        return 0, -(-len(words) // len(first_line)), _POINT_VALUES, _VLFEAT_LENGTH
    header = _whole_numbers(words)
    if len(first_line) == 1:
        # A detector alone writes this in place of the length.
        if first_line == [b"1.0"]:
            raise ValueError("it holds Oxford regions with no descriptors. Compute those first.")
        # Lowe's header too may be spread over two lines.
        if len(header) == 2 and header[0] and len(words) != 2 + _n_lowe_values(*header):
            return 2, header[1], _REGION_VALUES, header[0]
    if len(header) != 2 or not header[1]:
        raise ValueError(
            "it is not keypoints in the text format of Lowe, COLMAP, Oxford or VLFeat. Export "
            "them as one of those, which for Lowe's starts with a count and a length: '638 128'."
        )
    return 2, header[0], _POINT_VALUES, header[1]


def _n_lowe_values(n_rows: int, length: int) -> int:
    return n_rows * (_POINT_VALUES + length)
