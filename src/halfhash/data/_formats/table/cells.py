"""Parse a table's cells as numbers, one cell or one Arrow column at a time."""

import math
import re
import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

# ASCII's record separator stands for a line end inside a cell.
LINE_END = "\x1e"
# Whole numbers below this are exact as float64.
MAX_EXACT_INTEGER = 2**53

_MISSING = frozenset({"", "NA", "N/A", "#N/A", "<NA>", "nan", "NaN", "NULL"})
_BOOLEANS = {"true": 1.0, "false": 0.0}
_WITH_THOUSANDS = {
    mark: re.compile(rf"[+-]?[1-9]\d{{0,2}}(?:[{other} '\u2019]\d{{3}})+(?:[{mark}]\d*)?")
    for mark, other in (".,", ",.")
}
_TO_ASCII = str.maketrans("\u2212\uff0d\uff0e\u00a0\u202f", "--.  ")
_PLAIN_SPACES = str.maketrans(f"\u00a0\u2007\u2009\u202f{LINE_END}", "    \n", "\u200b")
_LIST = re.compile(r"\s*[\[{]\s*[-+.\deE]+[,\s][-+.\deE,\s]*[\]}]\s*")


def normalize(cell: str) -> str:
    """Give one spelling to text that looks the same, whatever its spaces and form of accents."""
    return unicodedata.normalize("NFC", cell.translate(_PLAIN_SPACES).strip())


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


def is_list(cell: str) -> bool:
    """Whether the cell is a vector as Python, NumPy or PostgreSQL prints one."""
    return bool(_LIST.fullmatch(cell))


def is_value(cell: str) -> bool:
    """Whether the cell is a number, a list of them, or a placeholder such as NA or inf."""
    is_placeholder = (bool(cell) and is_missing(cell)) or cell.lower() in ("inf", "-inf")
    return is_number(cell) or is_placeholder or is_list(cell)


def mostly(flags: Iterable[bool], one_in: int = 2) -> bool:
    """Whether more than one in `one_in` of the flags are true."""
    return sum(one_in * flag - 1 for flag in flags) > 0


def plain_type(head: tuple[str, ...]) -> str:
    """The Arrow type for a column that begins so. It is text unless the decimal mark is clear."""
    if all(cell.strip(" -").isdecimal() for cell in head):
        return "int64"
    has_point = any(parse_number(cell, ",") is None for cell in head)
    return "double" if has_point and None not in (parse_number(c, ".") for c in head) else "string"


def parse_column(cells: Any, mark: str) -> NDArray[np.float64]:
    """Parse an Arrow column. A cell that is not a finite number gives NaN or infinity."""
    import pyarrow.compute as pc

    plain = cells
    if mark == ",":
        # A point is then a thousands separator or a mistake, so it must not parse.
        plain = pc.replace_substring(pc.replace_substring(cells, ".", "?"), ",", ".")
    for prepare in (lambda same: same, pc.utf8_trim_whitespace):
        with suppress(ValueError, NotImplementedError):
            return np.asarray(prepare(plain).cast("float64", safe=False))
    parse = cache(lambda cell: parse_number(cell, mark))
    return np.array([parse(str(cell)) for cell in cells.to_pylist()], float)


def as_integers_if_exact(values: NDArray[np.float64]) -> NDArray[Any]:
    """Convert to int64 if no value changes. This works in place, to save memory."""
    blocks = np.array_split(values, 1 + values.size // 2**16)
    if not all(
        ((np.abs(block) < MAX_EXACT_INTEGER) & (block == np.floor(block))).all() for block in blocks
    ):
        return values
    for block in blocks:
        block.view(np.int64)[:] = block.astype(np.int64)
    return values.view(np.int64)
