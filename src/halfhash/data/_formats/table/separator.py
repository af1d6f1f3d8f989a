"""Detect what separates a table's cells."""

import re

from halfhash.data._formats.table.cells import is_number, mostly
from halfhash.data._formats.table.text import parse_head

Rows = list[list[str]]


def detect_separator(head: list[str], suffix: str) -> str:
    split = {separator: _below_titles(head, separator) for separator in "\t;|, "}
    by_comma, by_space = split[","], split[" "]
    # A comma may be a decimal mark, so other separators win, unless they are inside its cells.
    for separator in "\t;|":
        rows = split[separator]
        fits = _is_split(rows) and (_n_numbers(*rows) or not _n_numbers(*by_comma))
        if fits and not rows[0][0].endswith((",", ";")):
            return separator
    # Outside a .csv file, "cat, tabby" among other words is one label.
    is_prose = not _n_numbers(*by_space, *by_comma) and not re.search(r",\S", "".join(head))
    is_uneven = suffix == ".tsv" or any(len(cells) == 1 for cells in by_comma)
    if suffix != ".csv" and is_prose and is_uneven and len(by_comma) > 1:
        return "\t"
    numbered = [cells for cells in by_space if _n_numbers(cells)]
    are_vectors = mostly(_n_numbers(cells) > 1 and is_number(cells[1]) for cells in numbered)
    is_spaced = are_vectors and 2 * len(numbered) >= len(by_space)
    if _is_split(by_comma):
        with_comma = [cell for cells in numbered for cell in cells if "," in cell]
        are_decimal = all(is_number(cell) and cell.strip(",") == cell for cell in with_comma)
        return " " if is_spaced and are_decimal else ","
    # "class 1" is one label, while "a.jpg 1" is two cells. A single line is a row of cells.
    is_paired = (
        2 * len(numbered) > len(by_space)
        and len(set(map(len, numbered))) == 1
        and len(set(head)) > 0.9 * len(head)
        and len({cell for cells in numbered for cell in cells if not is_number(cell)}) > 1
    )
    return " " if is_spaced or is_paired or len(parse_head(head, " ")) == 1 else ","


def _below_titles(head: list[str], separator: str) -> Rows:
    rows = parse_head(head, separator)
    return [row.cells for row in rows[len(rows) // 2 :]]


def _is_split(rows: Rows) -> bool:
    return mostly(len(cells) > 1 for cells in rows)


def _n_numbers(*rows: list[str]) -> int:
    return sum(is_number(cell) for cells in rows for cell in cells[:100])
