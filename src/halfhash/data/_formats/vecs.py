"""TEXMEX's .fvecs, .bvecs and .ivecs: each row is its length as an int32, then its values."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from halfhash.data._formats.arrays import check_no_key

_TYPES: dict[str, np.dtype[Any]] = {
    ".fvecs": np.dtype("<f4"),
    ".bvecs": np.dtype("u1"),
    ".ivecs": np.dtype("<i4"),
}
_LENGTH = np.dtype("<i4")
_BLOCK_ROWS = 1 << 16

Bytes = NDArray[np.uint8]


def read(file: Path, key: str | None) -> NDArray[Any]:
    check_no_key(key)
    suffix = file.suffix.lower()
    content = np.asarray(np.memmap(file, np.uint8, "r"))
    length = int.from_bytes(content[: _LENGTH.itemsize].tobytes(), "little", signed=True)
    if length < 1:
        raise ValueError(f"its first row claims {length:,} values, so it is not a {suffix} file.")

    error = _layout_error(content, length, suffix)
    # Rows of 2 or 8 bytes also fit the layout of the others, so a fit does not prove the format.
    if error or suffix != ".bvecs":
        other, names = (".fvecs", ".fvecs or .ivecs") if suffix == ".bvecs" else (".bvecs",) * 2
        if not _layout_error(content, length, other):
            raise ValueError(
                f"its rows are laid out as {names}, not {suffix}. "
                "Rename it, or if its name is right, copy it again."
            )
    if error:
        raise ValueError(error)

    rows = content.reshape(-1, _row_size(length, suffix))[:, _LENGTH.itemsize :]
    values = rows.view(_TYPES[suffix])
    if suffix == ".fvecs" and _are_integers_misread(values[:1000]):
        raise ValueError("its values are int32, as in .ivecs, not float32. Rename it.")
    if suffix == ".ivecs" and _are_floats_misread(values[:1000]):
        raise ValueError(
            "its values are float32, as in .fvecs, not int32. "
            "Rename it, or if its name is right, save it as .npy."
        )
    return values


def _row_size(length: int, suffix: str) -> int:
    return _LENGTH.itemsize + length * _TYPES[suffix].itemsize


def _layout_error(content: Bytes, length: int, suffix: str) -> str | None:
    """Return why `content` is not complete rows of `length` values, or None if it is."""
    row_size = _row_size(length, suffix)
    n_lengths = (len(content) - _LENGTH.itemsize) // row_size + 1
    lengths = np.ndarray(n_lengths, _LENGTH, content, strides=(row_size,))
    for start in range(0, n_lengths, _BLOCK_ROWS):
        wrong = np.flatnonzero(lengths[start : start + _BLOCK_ROWS] != length)
        if len(wrong):
            row = start + int(wrong[0])
            return (
                f"its dimension changes from {length:,} to {lengths[row]:,} at row {row:,} "
                "(counting from 0). Every row must have the same length."
            )
    n_rows, rest = divmod(len(content), row_size)
    if rest:
        return (
            f"it is cut short in row {n_rows:,} (counting from 0), after {rest:,} of "
            f"{row_size:,} bytes. Write or copy it again, and check that it is a {suffix} file."
        )
    return None


def _are_integers_misread(values: NDArray[np.float32]) -> bool:
    """Integers below 2^23 read as subnormal floats. Real features are never all subnormal."""
    integers = values.view("<u4")
    return bool(0 < integers.max() < 1 << 23)


def _are_floats_misread(values: NDArray[np.int32]) -> bool:
    """Floats from 1e-12 to 1e12 read as integers above 7e8. Indices are never all so large."""
    magnitudes = np.abs(values[values << 1 != 0].view("<f4"))
    return len(magnitudes) >= 8 and bool(((magnitudes > 1e-12) & (magnitudes < 1e12)).all())
