"""Signs that a table which parses well is still not what its user means."""

import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from halfhash.data._formats.table.layout import LONG_COUNT

# So many rows do not fall into a pattern by chance.
MANY_ROWS = 60

_HEX = re.compile(r"(?:[0-9a-fA-F]{2})+")
_FRACTION = re.compile(r"[.,]\d{3,}(?:[eE][+-]\d+)?$")


def opens_with_ids(matrix: NDArray[np.float64]) -> bool:
    """Whether the first column is a count, perhaps shuffled, or with some rows taken out."""
    first, second = matrix[:, 0], matrix[:, 1]
    if len(first) >= LONG_COUNT and (first[1:] == first[:-1] + 1).all():
        return True
    return len(first) >= MANY_ROWS and _numbers_rows(first) and not _numbers_rows(second)


def _numbers_rows(values: NDArray[np.float64]) -> bool:
    ordered = np.unique(values)
    if len(ordered) < len(values) or (values != np.floor(values)).any():
        return False
    return bool(ordered[-1] == ordered[0] + len(values) - 1 or (ordered == values).all())


def are_hex_codes(lines: Iterable[str]) -> bool:
    """Digits alone are numbers, and lines that all open with a letter, as c0 does, are names."""
    lengths, has_letter, opens_with_digit = set(), False, False
    for line in filter(None, map(str.strip, lines)):
        lengths.add(len(line))
        if len(lengths) > 1 or not _HEX.fullmatch(line):
            return False
        has_letter |= not line.isdigit()
        opens_with_digit |= line[0].isdigit()
    return has_letter and opens_with_digit


def ends_inside_a_number(file: Path, last_cells: Sequence[str]) -> bool:
    """Whether the last line is unfinished, and falls short of the format of those above it."""
    *above, last = (re.sub(r"\d", "0", cell.strip()).replace("-", "+") for cell in last_cells)
    endings = {found[0] if (found := _FRACTION.search(cell)) else "" for cell in above}
    if len(last_cells) < MANY_ROWS or len(endings) > 1:
        return False
    ending, rest = endings.pop(), last.lstrip("+0")
    with file.open("rb") as stream:
        stream.seek(-4, os.SEEK_END)
        is_ended = stream.read().rstrip(b"\0").endswith((b"\n", b"\r"))
    return not is_ended and rest != ending and ending.startswith(rest)
