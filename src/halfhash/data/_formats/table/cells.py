"""Parse a table's cells as numbers, one cell or one block of rows at a time."""

import math
import re
import unicodedata
import warnings
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from halfhash.data._formats.table.text import CELL_SEPARATOR, Row

# Whole numbers below this are exact as float64.
MAX_EXACT_INTEGER = 2**53
BLOCK_CELLS = 1 << 16

_MISSING = frozenset({"", "NA", "N/A", "#N/A", "<NA>", "nan", "NaN", "NULL"})
_BOOLEANS = {"true": 1.0, "false": 0.0}
_WITH_THOUSANDS = {
    mark: re.compile(rf"[+-]?[1-9]\d{{0,2}}(?:[{other} '\u2019]\d{{3}})+(?:[{mark}]\d*)?")
    for mark, other in (".,", ",.")
}
_TO_ASCII = str.maketrans("\u2212\uff0d\uff0e\u00a0\u202f", "--.  ")


def normalize(cell: str) -> str:
    """Strip spaces and apply Unicode NFC, since macOS and Windows encode accents differently."""
    return unicodedata.normalize("NFC", cell.strip())


def is_missing(cell: str) -> bool:
    return cell.strip() in _MISSING


def parse_number(cell: str, mark: str) -> float | None:
    """Parse a cell with `mark` as the decimal mark. Return None if it is not a finite number."""
    text = cell.strip().translate(_TO_ASCII)
    if _WITH_THOUSANDS[mark].fullmatch(text):
        text = re.sub(rf"[^\d{mark}-]", "", text)
    # Python would read the label 1_2 as twelve.
    if "_" in text or (mark == "," and "." in text):
        return None
    try:
        value = float(text.replace(mark, "."))
    except ValueError:
        return _BOOLEANS.get(text.lower())
    return value if math.isfinite(value) else None


def is_number(cell: str) -> bool:
    return parse_number(cell, ".") is not None or parse_number(cell, ",") is not None


def has_point_or_comma(text: str) -> bool:
    return "." in text or "," in text


def detect_decimal_mark(rows: Iterable[Row], separator: str) -> str:
    """Return "." or ",", as decided by the first cell that parses with only one of them."""
    usual, unusual = ",." if separator == ";" else ".,"
    ambiguous, whole = None, False
    for row in rows:
        if not has_point_or_comma(row.text):
            whole = True
            continue
        for column, cell in enumerate(row.cells, 1):
            point, comma = parse_number(cell, "."), parse_number(cell, ",")
            if (point is None) != (comma is None):
                return "." if comma is None else ","
            if point == comma:
                whole |= point is not None
            elif unusual in cell and ambiguous is None:
                ambiguous = f"line {row.line}, column {column} holds {cell.strip()}"
    if ambiguous is None:
        return usual
    # If every cell has the mark, it is a decimal mark: small numbers would have no separator.
    if not whole and separator != ",":
        return unusual
    raise ValueError(
        f"{ambiguous}, where {unusual!r} may mark thousands or decimals. "
        "Save the numbers with no thousands separator, and any fractions to four places."
    )


def parse_integers(rows: list[Row], columns: Sequence[int]) -> NDArray[np.int64] | None:
    """NumPy parses these about four times as fast as floats."""
    texts = [row.text for row in rows]
    # NumPy's integer parser takes some other characters for digits, and crashes on a few.
    if not all(map(str.isascii, texts)):
        return None
    # Older NumPy cuts a fraction to an integer, and only warns.
    with warnings.catch_warnings(action="error", category=DeprecationWarning):
        return _loadtxt(texts, columns, np.int64)


def parse_floats(rows: list[Row], columns: Sequence[int], mark: str) -> NDArray[np.float64] | None:
    texts = [row.text for row in rows]
    if mark == ",":
        # A point is then a thousands separator or a mistake, so it must not parse.
        texts = [text.replace(".", "?").replace(",", ".") for text in texts]
    values = _loadtxt(texts, columns, np.float64)
    return values if values is not None and np.isfinite(values).all() else None


def as_integers_if_exact(values: NDArray[np.float64]) -> NDArray[Any]:
    """Convert to int64 if no value changes. This works in place, to save memory."""
    blocks = np.array_split(values, 1 + values.size // BLOCK_CELLS)
    if not all(
        ((np.abs(block) < MAX_EXACT_INTEGER) & (block == np.floor(block))).all() for block in blocks
    ):
        return values
    for block in blocks:
        block.view(np.int64)[:] = block.astype(np.int64)
    return values.view(np.int64)


def _loadtxt(texts: list[str], columns: Sequence[int], dtype: type) -> NDArray[Any] | None:
    lines = [text.replace("\n", " ") for text in texts]
    try:
        return np.loadtxt(
            lines, dtype, comments=None, delimiter=CELL_SEPARATOR, usecols=columns, ndmin=2
        )
    except ValueError:
        return None
