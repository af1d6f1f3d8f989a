"""Detect tables that parse but are probably wrong: id columns, hex codes and truncated files."""

import re
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from halfhash.data._formats.table.header import MIN_SEQUENCE_LENGTH

# A pattern that holds for this many rows is not a coincidence.
MIN_PATTERN_ROWS = 60

_HEX = re.compile(r"(?:[0-9a-fA-F]{2})+")
_FRACTION = re.compile(r"[.,]\d{3,}(?:[eE][+-]\d+)?$")


def first_column_is_ids(matrix: NDArray[np.float64]) -> bool:
    """Whether the first column numbers the rows, possibly shuffled or with gaps."""
    first, second = matrix[:, 0], matrix[:, 1]
    if len(first) >= MIN_SEQUENCE_LENGTH and (first[1:] == first[:-1] + 1).all():
        return True
    return (
        len(first) >= MIN_PATTERN_ROWS
        and _could_be_row_numbers(first)
        and not _could_be_row_numbers(second)
    )


def _could_be_row_numbers(values: NDArray[np.float64]) -> bool:
    ordered = np.unique(values)
    if len(ordered) < len(values) or (values != np.floor(values)).any():
        return False
    return bool(ordered[-1] == ordered[0] + len(values) - 1 or (ordered == values).all())


def are_hex_codes(lines: Sequence[str]) -> bool:
    """Whether the lines are hex codes, and not decimal numbers or names such as c0 and c1."""
    codes = {line.strip() for line in lines} - {""}
    are_hex = len(set(map(len, codes))) == 1 and all(map(_HEX.fullmatch, codes))
    return are_hex and any(code[0].isdigit() for code in codes) and not all(map(str.isdigit, codes))


def ends_inside_a_number(last_cells: Sequence[str]) -> bool:
    """Whether the last cell has fewer digits than the cells above it."""
    *above, last = (re.sub(r"\d", "0", cell.strip()).replace("-", "+") for cell in last_cells)
    endings = {found[0] if (found := _FRACTION.search(cell)) else "" for cell in above}
    if len(last_cells) < MIN_PATTERN_ROWS or len(endings) > 1:
        return False
    ending, rest = endings.pop(), last.lstrip("+0")
    return rest != ending and ending.startswith(rest)
