"""Read columns of a text table as features or as labels."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from halfhash.data._formats.table.cells import (
    BLOCK_CELLS,
    MAX_EXACT_INTEGER,
    as_integers_if_exact,
    detect_decimal_mark,
    has_point_or_comma,
    is_missing,
    is_number,
    normalize,
    parse_floats,
    parse_integers,
    parse_number,
)
from halfhash.data._formats.table.checks import (
    MIN_PATTERN_ROWS,
    are_hex_codes,
    ends_inside_a_number,
    first_column_is_ids,
)
from halfhash.data._formats.table.layout import ID_NAME, detect_layout
from halfhash.data._formats.table.text import (
    CELL_SEPARATOR,
    Row,
    detect_encoding,
    lines_of,
    rows_of,
)


def read(file: Path, key: str | None) -> NDArray[Any]:
    if key is None and are_hex_codes(lines_of(file, detect_encoding(file))):
        raise ValueError(
            "its lines look like hexadecimal codes. If they are, rename it to .hex. "
            f"If they are labels, write {file}:1"
        )
    table = Table(file, key)
    return table.values(table.select(key), check_ids=key is None)


class Table:
    """Each call streams the file, so its text is never all in memory. Columns count from 0."""

    def __init__(self, file: Path, key: str | None) -> None:
        self.file = file
        self._encoding = detect_encoding(file)
        self._layout = detect_layout(lines_of(file, self._encoding), key)
        self.names = self._layout.names

    def select(self, key: str | None) -> list[int]:
        """Return all columns, the one named, or the range FIRST..LAST. An end may be omitted."""
        columns = self._layout.columns
        if key is None:
            return list(columns)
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
            f"it has no column {key!r}. Give a number from 1 to {self._layout.width}"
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
        if len(columns) == 1:
            return self._labels([row.cell(columns[0]) for row in self._rows()])
        first = next(self._rows())
        if not self.has_several_rows() and not any(is_number(first.cells[c]) for c in columns):
            return self._labels([first.cells[c] for c in columns])[None]
        return self.matrix(columns, check_ids)

    def matrix(self, columns: Sequence[int], check_ids: bool) -> NDArray[Any]:
        rows, values, last = self._rows(), bytearray(), deque[Row](maxlen=MIN_PATTERN_ROWS)
        while block := list(islice(rows, 1 + BLOCK_CELLS // self._layout.width)):
            values += self._block(block, columns).astype(np.float64, copy=False).tobytes()
            last += block
        self._check_not_truncated(last, columns[-1])
        matrix = np.frombuffer(values).reshape(-1, len(columns))
        if check_ids and len(columns) > 1:
            self._check_no_id_column(matrix, columns)
        return as_integers_if_exact(matrix)

    def has_several_rows(self) -> bool:
        return len(list(islice(self._rows(), 2))) > 1

    def text_column(self, columns: Sequence[int]) -> int | None:
        """Return the first column whose first rows hold text and no number."""
        rows = list(islice(self._rows(), 20))
        for column in columns:
            cells = [row.cells[column] for row in rows]
            if not any(map(is_number, cells)) and not all(map(is_missing, cells)):
                return column
        return None

    def _find(self, key: str) -> int | None:
        key, width = normalize(key), self._layout.width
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

    def _rows(self) -> Iterator[Row]:
        layout, margin = self._layout, CELL_SEPARATOR * self._layout.margin
        for row in rows_of(lines_of(self.file, self._encoding), layout.separator):
            if row.line < layout.first_line:
                continue
            # Counting separators checks the width of most rows without splitting them.
            spare = row.text.count(CELL_SEPARATOR) + 1 - layout.width
            if (
                spare >= 0
                and row.text.startswith(margin)
                and row.text.endswith(CELL_SEPARATOR * spare)
            ):
                yield row
                continue
            outside = row.cells[: layout.margin] + row.cells[layout.width :]
            if spare < 0 or any(map(str.strip, outside)):
                found = len(row.cells) - layout.margin * (
                    not "".join(outside[: layout.margin]).strip()
                )
                raise ValueError(
                    f"line {row.line} has {found:,} cell{'s' * (found != 1)} where other rows have "
                    f"{layout.width - layout.margin:,}. Fix or delete the line, "
                    "or copy the file again if it was cut short."
                )
            yield row

    @cached_property
    def _mark(self) -> str:
        return detect_decimal_mark(self._rows(), self._layout.separator)

    def _mark_for(self, cells: Iterable[str]) -> str:
        """Detecting the decimal mark may take a pass over the file, so skip it for integers."""
        return self._mark if any(map(has_point_or_comma, cells)) else "."

    def _block(self, rows: list[Row], columns: Sequence[int]) -> NDArray[Any]:
        if (whole := parse_integers(rows, columns)) is not None:
            return whole
        mark = self._mark_for(row.cells[c] for row in rows for c in columns)
        if (plain := parse_floats(rows, columns, mark)) is not None:
            return plain
        return np.array([self._number(row, c, columns) for row in rows for c in columns])

    def _number(self, row: Row, column: int, columns: Sequence[int]) -> float:
        cell = row.cells[column].strip()
        if (value := parse_number(cell, self._mark)) is not None:
            return value
        place = f"line {row.line}, column {column + 1}"
        if not cell:
            raise ValueError(f"{place} is empty. Fill it in, or delete the row.")
        found = f"{place} holds {cell[:40]!r}"
        if is_number(cell):
            raise ValueError(f"{found}, but other cells mark decimals with {self._mark!r}. Use it.")
        if self.text_column([column]) is None:
            raise ValueError(f"{found}, which is not a finite number. Fix it, or delete the row.")
        raise ValueError(
            f"{found}, which is not a number. If {self.title(column)} holds the labels, pass "
            f"--labels {self.key(column)}. Otherwise {self.how_to_exclude(column, columns)}."
        )

    def _labels(self, cells: list[str]) -> NDArray[Any]:
        known = {cell for cell in set(cells) if not is_missing(cell)}
        if all(map(is_number, known)):
            values = {cell: parse_number(cell, self._mark_for([cell])) for cell in known}
            if all(
                value is not None and abs(value) < MAX_EXACT_INTEGER for value in values.values()
            ):
                return as_integers_if_exact(np.array([values.get(cell, np.nan) for cell in cells]))
        return np.array([normalize(cell) if cell in known else "" for cell in cells])

    def _check_not_truncated(self, last: Sequence[Row], column: int) -> None:
        cells = [row.cell(column) for row in last]
        is_at_the_end = last[-1].text.count(CELL_SEPARATOR) == column
        if is_at_the_end and ends_inside_a_number(self.file, cells):
            raise ValueError(
                f"line {last[-1].line} stops at {cells[-1].strip()!r}, with fewer digits than the "
                "lines above. Copy the file again if it was cut short, or else end the line."
            )

    def _check_no_id_column(self, matrix: NDArray[np.float64], columns: Sequence[int]) -> None:
        for index, column in enumerate(columns):
            named = bool(self.names and ID_NAME.fullmatch(self.names[column]))
            if (not index and first_column_is_ids(matrix)) or (
                named and len(np.unique(matrix[:, index])) == len(matrix)
            ):
                raise ValueError(
                    f"{self.title(column)} looks like the rows' ids. If it is, "
                    f"{self.how_to_exclude(column, columns)}. To keep it, write {self.file}:.."
                )
