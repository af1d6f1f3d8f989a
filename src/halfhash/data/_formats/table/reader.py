"""Read columns of a table as features or as labels."""

import re
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from halfhash.data._formats.table import cells, checks
from halfhash.data._formats.table.cells import is_missing, is_number, normalize, parse_number
from halfhash.data._formats.table.sources import in_blocks, load

_ID_NAME = re.compile(r"(?i)id|idx|index|row|.+[ _]id")
# NumPy pads all labels to the longest. Past this many characters in all, they are kept as objects.
_MAX_PADDED_TEXT = 1 << 24


def read(file: Path, key: str | None) -> NDArray[Any]:
    table = Table(file, key)
    if key is None and table.holds_hex_codes():
        raise ValueError(
            "its lines look like hexadecimal codes. If they are, rename it to .hex. "
            f"If they are labels, write {file}:1"
        )
    return table.values(table.select(key), check_ids=key is None)


class Table:
    """A table's cells, in memory. Columns count from 0."""

    def __init__(self, file: Path, key: str | None) -> None:
        self.file = file
        self._source = load(file, key)
        self._columns, self.names = self._source.columns, self._source.names
        self.n_rows = len(self._columns[0])

    def select(self, key: str | None) -> list[int]:
        """Return the column named or the range FIRST..LAST, or else all, or the one of lists."""
        columns = self._source.data
        if key is None:
            lists = [c for c in columns if self._holds_lists(c)]
            return lists if len(lists) == 1 else list(columns)
        if (column := self._find(key)) is not None:
            return [column]
        left, dots, right = key.partition("..")
        first = self._find(left) if left else columns[0]
        last = self._find(right) if right else columns[-1]
        if dots and first is not None and last is not None and first <= last:
            return list(range(first, last + 1))
        names = [name for name in self.names if name]
        shown = names if len(names) <= 8 else [*names[:4], "...", *names[-3:]]
        raise ValueError(
            f"it has no column {key!r}. Give a number from 1 to {len(self._columns)}"
            + (f", or a name: {', '.join(shown)}." if names else ".")
        )

    def key(self, column: int) -> str:
        """Return the key that selects the column: its name if unique, or else its number."""
        name = self.names[column] if self.names else ""
        return name if name and self.names.count(name) == 1 else str(column + 1)

    def title(self, column: int) -> str:
        key = self.key(column)
        return f'column "{key}"' if key in self.names else f"column {key}"

    def how_to_exclude(self, column: int, columns: Sequence[int]) -> str:
        """Return advice for an error message on how to leave the column out."""
        rest = [c for c in columns if c != column]
        if not rest or rest[-1] - rest[0] >= len(rest):
            return "delete the column"
        return f"name the others, as in {self.file}:{self.key(rest[0])}..{self.key(rest[-1])}"

    def values(self, columns: Sequence[int], check_ids: bool) -> NDArray[Any]:
        """Read one column or a single row of words as labels, and anything else as a matrix."""
        if not self._holds_lists(columns[0]):
            if len(columns) == 1:
                return self._labels(self._texts(columns[0]))
            row = [self._texts(c)[0] for c in columns if self.n_rows == 1]
            if row and not any(map(is_number, row)):
                return self._labels(row)[None]
        return self.matrix(columns, check_ids)

    def matrix(self, columns: Sequence[int], check_ids: bool) -> NDArray[Any]:
        lists = {c: self._lists(c) for c in columns if self._holds_lists(c)}
        marks = {c: self._mark_of(c) for c in columns if c not in lists}
        owners = [c for c in columns for _ in lists.get(c, [c])]
        matrix = np.empty((self.n_rows, len(owners)))

        def fill(block: slice) -> None:
            parts = [
                lists[c][:, block]
                if c in lists
                else cells.parse_column(self._columns[c][block], marks[c])
                for c in columns
            ]
            matrix[block] = np.vstack(parts).T

        in_blocks(fill, self.n_rows)
        if not (finite := np.isfinite(matrix)).all():
            row, place = divmod(int(finite.argmin()), len(owners))
            raise ValueError(self._describe_fault(row, owners[place], columns))
        self._check_not_truncated(columns[-1])
        if check_ids and matrix.shape[1] == len(columns) > 1:
            self._check_no_id_column(matrix, columns)
        return cells.as_integers_if_exact(matrix)

    def text_column(self, columns: Sequence[int]) -> int | None:
        """Return the first column whose first rows hold text and no number."""
        for column in columns:
            head = [] if self._holds_lists(column) else self._texts(column, slice(20))
            if not any(map(is_number, head)) and not all(map(is_missing, head)):
                return column
        return None

    def holds_hex_codes(self) -> bool:
        is_lines = len(self._columns) == 1 and bool(self._source.lines)
        return is_lines and checks.are_hex_codes(self.names + self._texts(0))

    def _find(self, key: str) -> int | None:
        key, width = normalize(key), len(self._columns)
        for fold in (str, str.casefold):
            found = [c for c, name in enumerate(self.names) if name and fold(name) == fold(key)]
            if len(found) > 1:
                raise ValueError(
                    f"columns {found[0] + 1} and {found[1] + 1} are both named {key!r}. Rename one."
                )
            if found:
                return found[0]
        if key == "-1":
            return width - 1
        return int(key) - 1 if key.isdecimal() and 1 <= int(key) <= width else None

    def _texts(self, column: int, rows: slice = slice(None)) -> list[str]:
        values = self._columns[column][rows].to_pylist()
        return ["" if value is None else str(value) for value in values]

    def _place(self, row: int, column: int) -> str:
        if self._source.lines:
            return f"line {self._source.lines[row]}, column {column + 1}"
        return f"{self.title(column)} of row {row + 1}"

    def _holds_lists(self, column: int) -> bool:
        is_typed = "list" in str(self._columns[column].type).partition("<")[0]
        return is_typed or any(map(cells.is_list, self._texts(column, slice(2))))

    def _lists(self, column: int) -> NDArray[np.float64]:
        """A column of lists, with a row for each place in them."""
        import pyarrow.compute as pc

        lists = self._columns[column]
        if "list" not in str(lists.type):
            inner = pc.utf8_trim(pc.replace_substring(lists, cells.LINE_END, " "), "[]{} ")
            lists = pc.split_pattern_regex(inner, " *, *| +")
        lengths = np.asarray(pc.list_value_length(lists).fill_null(0))
        usual = int(np.bincount(lengths).argmax()) or max(lengths.max(), 1)
        if len(odd := np.flatnonzero(lengths != usual)):
            raise ValueError(
                f"{self._place(odd[0], column)} has a list of {lengths[odd[0]]:,} where "
                f"{usual:,} are needed. Fix it, or delete the row."
            )
        return cells.parse_column(pc.list_flatten(lists), ".").reshape(-1, usual).T

    def _mark_of(self, column: int) -> str:
        """Finding the decimal mark may take a pass over the table, so integers do without it."""
        values = self._columns[column]
        texts = (bytes(part.buffers()[2] or b"") for part in values.chunks if part.type == "string")
        return self._mark if any(b"." in text or b"," in text for text in texts) else "."

    @cached_property
    def _mark(self) -> str:
        """The decimal mark, as decided by the first cell that parses with only one of the two."""
        if not self._source.lines or any(values.type == "double" for values in self._columns):
            return "."
        separator = self._source.separator
        usual, unusual = ",." if separator == ";" else ".,"
        doubts, has_whole = [], False
        for column, values in enumerate(self._columns):
            ambiguous, has_hundreds = [], False
            for cell in map(str, values.unique().to_pylist()):
                point, comma = parse_number(cell, "."), parse_number(cell, ",")
                if (point is None) != (comma is None):
                    return "." if comma is None else ","
                has_whole |= point == comma is not None
                has_hundreds |= bool(re.fullmatch(r" *-?[1-9]\d\d *", cell))
                if point != comma:
                    ambiguous.append(cell)
            # Beside 313 in its column, 1.373 is as likely to be 1373.
            doubts += [(column, cell) for cell in ambiguous if has_hundreds or unusual in cell][:1]
        # If every cell has the mark, it is a decimal mark: small numbers would have no separator.
        if not doubts or (not has_whole and separator != ","):
            return unusual if doubts else usual
        column, cell = doubts[0]
        raise ValueError(
            f"{self._place(self._texts(column).index(cell), column)} holds {cell.strip()}, where "
            f"{'.' if '.' in cell else ','!r} may mark thousands or decimals. "
            "Save the numbers with no thousands separator, and any fractions to four places."
        )

    def _describe_fault(self, row: int, column: int, columns: Sequence[int]) -> str:
        place, cell = self._place(row, column), self._texts(column, slice(row, row + 1))[0].strip()
        if not cell:
            return f"{place} is empty. Fill it in, or delete the row."
        found = f"{place} holds {cell[:40]!r}"
        if is_number(cell):
            return f"{found}, but other cells mark decimals with {self._mark!r}. Use it."
        if self.text_column([column]) is None:
            return f"{found}, which is not a finite number. Fix it, or delete the row."
        return (
            f"{found}, which is not a number. If {self.title(column)} holds the labels, pass "
            f"--labels {self.key(column)}. Otherwise {self.how_to_exclude(column, columns)}."
        )

    def _labels(self, texts: list[str]) -> NDArray[Any]:
        known = {cell: normalize(cell) for cell in set(texts) if not is_missing(cell)}
        if all(map(is_number, known)):
            mark = self._mark if any("." in cell or "," in cell for cell in known) else "."
            values = {cell: parse_number(cell, mark) for cell in known}
            if all(v is not None and abs(v) < cells.MAX_EXACT_INTEGER for v in values.values()):
                return cells.as_integers_if_exact(np.array([values.get(c, np.nan) for c in texts]))
        is_long = max(map(len, known)) > max(_MAX_PADDED_TEXT // len(texts), 64)
        return np.array([known.get(cell, "") for cell in texts], object if is_long else str)

    def _check_not_truncated(self, column: int) -> None:
        if self._source.is_unended and column == len(self._columns) - 1:
            last = self._texts(column, slice(-checks.MIN_PATTERN_ROWS, None))
            if checks.ends_inside_a_number(last):
                raise ValueError(
                    f"line {self._source.lines[-1]} stops at {last[-1].strip()!r}, with fewer "
                    "digits than the lines above. Copy the file again if it was cut short, "
                    "or else end the line."
                )

    def _check_no_id_column(self, matrix: NDArray[np.float64], columns: Sequence[int]) -> None:
        for index, column in enumerate(columns):
            named = bool(self.names and _ID_NAME.fullmatch(self.names[column]))
            if (not index and checks.first_column_is_ids(matrix)) or (
                named and len(np.unique(matrix[:, index])) == len(matrix)
            ):
                raise ValueError(
                    f"{self.title(column)} looks like the rows' ids. If it is, "
                    f"{self.how_to_exclude(column, columns)}. To keep it, write {self.file}:.."
                )
