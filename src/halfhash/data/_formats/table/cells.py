"""What one cell of a table says: a number, a label or nothing."""

import math
import re
import unicodedata
import warnings
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from halfhash.data._formats.table.text import JOINT, Row

# Whole numbers below this are exact as float64.
EXACT = 2**53
BLOCK_CELLS = 1 << 16

_MISSING = frozenset({"", "NA", "N/A", "#N/A", "<NA>", "nan", "NaN", "NULL"})
_TRUTH = {"true": 1.0, "false": 0.0}
_GROUPED = {
    mark: re.compile(rf"[+-]?[1-9]\d{{0,2}}(?:[{other} '\u2019]\d{{3}})+(?:[{mark}]\d*)?")
    for mark, other in (".,", ",.")
}
_SIGNS = str.maketrans("\u2212\uff0d\uff0e\u00a0\u202f", "--.  ")


def tidy(cell: str) -> str:
    """One spelling for text that looks the same, as macOS and Windows compose accents apart."""
    return unicodedata.normalize("NFC", cell.strip())


def is_missing(cell: str) -> bool:
    return cell.strip() in _MISSING


def number(cell: str, mark: str) -> float | None:
    """The cell's value where `mark` is the decimal mark, or None if it has none."""
    text = cell.strip().translate(_SIGNS)
    if _GROUPED[mark].fullmatch(text):
        text = re.sub(rf"[^\d{mark}-]", "", text)
    # Python would read the label 1_2 as twelve.
    if "_" in text or (mark == "," and "." in text):
        return None
    try:
        value = float(text.replace(mark, "."))
    except ValueError:
        return _TRUTH.get(text.lower())
    return value if math.isfinite(value) else None


def is_number(cell: str) -> bool:
    return number(cell, ".") is not None or number(cell, ",") is not None


def has_mark(text: str) -> bool:
    return "." in text or "," in text


def decimal_mark(rows: Iterable[Row], separator: str) -> str:
    """The first cell that is a number under one mark alone decides for the table."""
    usual, unusual = ",." if separator == ";" else ".,"
    doubt, whole = None, False
    for row in rows:
        if not has_mark(row.text):
            whole = True
            continue
        for column, cell in enumerate(row.cells, 1):
            point, comma = number(cell, "."), number(cell, ",")
            if (point is None) != (comma is None):
                return "." if comma is None else ","
            if point == comma:
                whole |= point is not None
            elif unusual in cell and doubt is None:
                doubt = f"line {row.line}, column {column} holds {cell.strip()}"
    if doubt is None:
        return usual
    # Three places in every cell are a fixed format: thousands would leave some numbers bare.
    if not whole and separator != ",":
        return unusual
    raise ValueError(
        f"{doubt}, where {unusual!r} may mark thousands or decimals. "
        "Save the numbers with no thousands separator, and any fractions to four places."
    )


def integers(rows: list[Row], columns: Sequence[int]) -> NDArray[np.int64] | None:
    """NumPy parses these about four times as fast as floats."""
    texts = [row.text for row in rows]
    # NumPy's integer parser takes some other characters for digits, and crashes on a few.
    if not all(map(str.isascii, texts)):
        return None
    # Older NumPy cuts a fraction to an integer, and only warns.
    with warnings.catch_warnings(action="error", category=DeprecationWarning):
        return _parsed(texts, columns, np.int64)


def floats(rows: list[Row], columns: Sequence[int], mark: str) -> NDArray[np.float64] | None:
    texts = [row.text for row in rows]
    if mark == ",":
        # A point is then for thousands, or a mistake, so it must not parse.
        texts = [text.replace(".", "?").replace(",", ".") for text in texts]
    values = _parsed(texts, columns, np.float64)
    return values if values is not None and np.isfinite(values).all() else None


def whole_if_possible(values: NDArray[np.float64]) -> NDArray[Any]:
    """Takes over the memory of `values`, so that a large table is not held twice."""
    blocks = np.array_split(values, 1 + values.size // BLOCK_CELLS)
    if not all(((np.abs(block) < EXACT) & (block == np.floor(block))).all() for block in blocks):
        return values
    for block in blocks:
        block.view(np.int64)[:] = block.astype(np.int64)
    return values.view(np.int64)


def _parsed(texts: list[str], columns: Sequence[int], dtype: type) -> NDArray[Any] | None:
    lines = [text.replace("\n", " ") for text in texts]
    try:
        return np.loadtxt(lines, dtype, comments=None, delimiter=JOINT, usecols=columns, ndmin=2)
    except ValueError:
        return None
