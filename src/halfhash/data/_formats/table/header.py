"""Tell a table's titles and header from its data."""

import re
import warnings
from collections import Counter
from statistics import mode

from halfhash.data._formats.table.cells import is_list, is_missing, is_number, is_value, mostly
from halfhash.data._formats.table.text import HeadRow

LABEL_NAME = re.compile(r"(?i)(labels?|class(es)?|targets?|category)([ _]?(id|name))?|(?-i:y)")
# This many consecutive integers, in a row or a column, are not a coincidence.
MIN_SEQUENCE_LENGTH = 8
_TITLE_ROWS = 5
_PLACEHOLDER = re.compile(r"(?i)none|null|nil|n/?a|nan|err(or)?|missing|#.+[!?]|\?+")


class Head:
    """A table's first rows. The later half shows the width, and which columns hold numbers."""

    def __init__(self, rows: list[HeadRow]) -> None:
        self.rows, later = rows, rows[len(rows) // 2 :]
        self.width = mode(len(row.cells) for row in later)
        self.numeric = [
            c for c in range(self.width) if mostly((is_value(row.cell(c)) for row in later), 3)
        ]

    def named_header(self, key: str | None) -> int | None:
        """The index of a header row that contains `key`, "id" or a name such as "label"."""
        times = Counter(cell for row in self.rows for cell in row.cells)
        for index, row in enumerate(self.rows[:-1][:_TITLE_ROWS]):
            if len(row.cells) != len(self.rows[index + 1].cells) or not all(row.cells[1:-1]):
                continue
            words = [cell for cell in row.cells if times[cell] == 1 and not is_number(cell)]
            known = [word for word in words if word != "y" or not self.numeric]
            if key in words or any(LABEL_NAME.fullmatch(w) or w.lower() == "id" for w in known):
                return index
            if any(is_number(row.cell(c)) for c in self.numeric):
                break
        return None

    def holds_units(self, index: int) -> bool:
        """Whether a row is like "mm,kg,", with no numbers and no labels."""
        row, *below = self.rows[index:]
        later = {cell for other in below for cell in other.cells if cell}
        is_data = _have_failed(row.cells) or any(is_value(c) or c in later for c in row.cells)
        return bool(self.numeric) and not is_data

    def first_data_row(self) -> int:
        rows = self.rows
        if not self.numeric:
            return int(len(rows) > 1 and not rows[0].cells[0] and all(rows[1].cells))
        for index, row in enumerate(rows):
            is_under_header = (
                self.width > 2 and index > 0 and self._could_be_header(rows[index - 1])
            )
            if not is_under_header and self._is_numbered_header(row, rows[index + 1 :]):
                return index + 1
            if self._is_data(row, rows[index + 1 :]):
                return index
        return len(rows)

    def warn_of_doubtful_rows(self, start: int, named: int | None) -> None:
        """Name each line above the data that is neither the header nor plainly a title."""
        likely = (i for i in range(start) if self._could_be_header(self.rows[i]))
        header = next(likely, None) if named is None else named
        for index, row in enumerate(self.rows[:start]):
            cells = [cell for cell in row.cells if cell]
            numbers = list(filter(is_number, cells))
            counts = named is None and numbers[:MIN_SEQUENCE_LENGTH] == _count(1)
            is_doubtful = bool(numbers) if header is None else index > header or set(cells) == {"-"}
            n_more_lines = 0 if index == header else "".join(cells).count("\n")
            if is_doubtful or counts or n_more_lines:
                shown = " ".join(", ".join(cells).split())[:40]
                until = f" to {row.line + n_more_lines}" if n_more_lines else ""
                message = f"In a table, line {row.line}{until} ({shown}) is left out as a heading."
                warnings.warn(message, stacklevel=2)

    def _could_be_header(self, row: HeadRow) -> bool:
        """A header names every column of numbers, except perhaps the first."""
        are_names = row.cells == _count(0, self.width - 1) or not any(map(is_number, row.cells))
        if are_names and len(row.cells) == self.width - 1 > 1:
            return all(row.cells)
        return all(map(row.cell, self.numeric[1:] or self.numeric))

    def _is_data(self, row: HeadRow, below: list[HeadRow]) -> bool:
        first, filled = row.cells[0], [cell for cell in map(row.cell, self.numeric) if cell]
        is_full, n_numbers = len(row.cells) == self.width, sum(map(is_number, filled))
        recurs = self.width == 1 and any(row.cells == other.cells for other in below[-30:])
        if recurs or (is_full and _have_failed(filled)):
            return True
        # A title may hold a number, as in "Exported,2024", but it does not fill the row.
        starts_with_text = self.numeric[0] == 0 and first and not is_value(first)
        if starts_with_text and (not is_full or len(filled) < len(self.numeric)):
            header_follows = any(not any(map(is_value, r.cells)) for r in below[:_TITLE_ROWS])
            if header_follows or 2 * n_numbers <= min(len(filled), self.width - 1):
                return False
        if filled:
            return n_numbers > 0 or mostly(map(is_value, filled))
        # A first cell that recurs is a label and not a title, even if its row has no numbers.
        return any(first == other.cells[0] != "" for other in below)

    def _is_numbered_header(self, row: HeadRow, below: list[HeadRow]) -> bool:
        """Whether the row is the header 0, 1, 2, ... that pandas gives to unnamed columns."""
        places = [c for c, cell in enumerate(row.cells) if is_number(cell)]
        numbers, n = [row.cells[c] for c in places], len(places)
        counts = numbers == _count(0, n) or (numbers == _count(1, n) and n >= MIN_SEQUENCE_LENGTH)
        if not (below and numbers and counts):
            return False
        others = [row.cell(c) for c in self.numeric if c not in places]
        has_names = not all(is_missing(cell) or is_list(cell) for cell in others)
        has_blank_index = not row.cells[0] and all(other.cells[0] for other in below)
        omits_index = len(row.cells) == self.width - 1 > 1 and below[0].cells[0] == "0"
        if has_names or has_blank_index or omits_index:
            return True
        return n > 1 and not others and _is_unlike_data(row, below, places)


def _is_unlike_data(row: HeadRow, below: list[HeadRow], places: list[int]) -> bool:
    """Whether a row that counts up at `places` differs from the rows below. A doubt is an error."""
    n, first = len(places), int(row.cells[places[0]])
    under = [other.cell(c) for other in below for c in places]
    fractions = [not re.fullmatch(r"[+-]?\d*", cell) for cell in under]
    if mostly(fractions) if first else any(fractions):
        return True
    if under[:2] == _count(first + n, 2) or any(other.cells == row.cells for other in below):
        return False
    if any(map(LABEL_NAME.fullmatch, row.cells)):
        return True
    if first == 0:
        largest = max(float(cell) for cell in ["0", *under] if cell.strip("+-"))
        if n >= MIN_SEQUENCE_LENGTH or largest <= 1 or (n > 2 and largest > 4 * n):
            return n > 2
    raise ValueError(
        f"line {row.line} counts from {first}, so it may be a header or a row of values. "
        "Delete it if it is a header. If it is not, put a line of column names above it."
    )


def _count(first: int, length: int = MIN_SEQUENCE_LENGTH) -> list[str]:
    return [str(first + n) for n in range(length)]


def _have_failed(cells: list[str]) -> bool:
    """Whether the cells stand for values that could not be had, as "None,None" does."""
    return mostly(bool(_PLACEHOLDER.fullmatch(cell)) for cell in cells if cell)
