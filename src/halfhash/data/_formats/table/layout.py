"""Detect a table's separator, header and first data row from its first lines."""

import re
import warnings
from collections import Counter
from contextlib import suppress
from itertools import islice
from statistics import mode
from typing import NamedTuple

from halfhash.data._formats.table.cells import is_list, is_missing, is_number, normalize
from halfhash.data._formats.table.text import is_comment, rows_of

LABEL_NAME = re.compile(r"(?i)(labels?|class(es)?|targets?|category)([ _]?(id|name))?|(?-i:y)")
ID_NAME = re.compile(r"(?i)id|idx|index|row|.+[ _]id")
# This many consecutive integers, in a row or a column, are not a coincidence.
MIN_SEQUENCE_LENGTH = 8
_HEAD_ROWS = 60
_TITLE_ROWS = 5
_PLACEHOLDER = re.compile(r"(?i)none|null|nil|n/?a|nan|err(or)?|missing|#.+[!?]|\?+")


class _Row(NamedTuple):
    line: int
    cells: list[str]


class Layout(NamedTuple):
    separator: str
    first_line: int
    width: int
    # Empty where there is no header.
    names: list[str]
    # The data columns, without blank leading columns and row names.
    columns: range
    # The number of blank leading columns.
    margin: int


def detect_layout(lines: list[str], key: str | None, suffix: str) -> Layout:
    """`key` is the column that the user asked for. A row that contains it is the header."""
    filled = (i for i, line in enumerate(lines) if line.strip(" \t,;") and not is_comment(lines, i))
    head = lines[: next(islice(filled, _HEAD_ROWS, None), len(lines) - (not lines[-1])) or 1]
    if declared := re.fullmatch(r'(?i)"?sep=(.)"?[,;\t]*\s*', head[0]):
        separator, head[0] = declared[1], ""
    else:
        separator = _detect_separator(head, suffix)
    rows = _parse_head(head, separator)
    if not rows:
        list(rows_of(head, separator))
        raise ValueError("it has no rows of values. Write or copy it again.")
    later = rows[len(rows) // 2 :]
    width = mode(len(row.cells) for row in later)
    numeric = [c for c in range(width) if _mostly([_is_value(_cell(row, c)) for row in later], 3)]
    if separator == " " and (words := _word_vectors(rows, numeric, width, lines)):
        return Layout(separator, words[0].line, width, [], range(1, width), 0)
    header = _named_header(rows, numeric, key and normalize(key))
    start = _first_data_row(rows, numeric, width) if header is None else header + 1
    above = rows[start - 1].cells if start else _header_in_comment(head, rows[0].line, separator)
    if header is not None and numeric and _is_units_row(rows[start], rows[start + 1 :]):
        start += 1
    body = rows[start:]
    if not body or (len(rows) == 1 and not numeric and key in rows[0].cells):
        raise ValueError("it has a header and no rows of values. Write or copy it again.")
    _warn_of_doubtful_rows(rows[:start], numeric, width, header)
    used = [c for c in range(width) if any(_cell(row, c) for row in body)] or [0]
    while width > used[-1] + 1 and not any(above[width - 1 : width]):
        width -= 1
    names = _column_names(above, width, body, head[body[0].line - 1].startswith('"'))
    margin = next((c for c in range(used[0]) if any(names[c : c + 1])), used[0])
    first = margin
    if names and width - first > 1 and re.fullmatch(r"(Unnamed: 0)?", names[first]):
        first += not any(re.fullmatch(r"-?\d*[.,]\d+", _cell(row, first)) for row in body)
    return Layout(separator, body[0].line, width, names, range(first, width), margin)


def _word_vectors(rows: list[_Row], numeric: list[int], width: int, lines: list[str]) -> list[_Row]:
    """The rows, if each is a word and its vector, as from GloVe. word2vec adds their shape."""
    first = rows[0].cells
    if width < 3 or len(rows) < 2 or numeric[1 - width :] != list(range(1, width)):
        return []
    if first[1:] == [str(width - 1)] and first[0].isdecimal():
        if (found := sum(map(bool, lines)) - 1) != int(first[0]):
            raise ValueError(
                f"line {rows[0].line} announces {first[0]} words, and {found} follow. "
                "Copy the file again if it was cut short, or else delete the line."
            )
        return rows[1:]
    is_vector = all(map(is_number, first[1:])) and "." in "".join(first[1:]) and len(first) == width
    distinct = len({row.cells[0] for row in rows}) == len(rows)
    return rows if is_vector and distinct and 0 not in numeric else []


def _warn_of_doubtful_rows(
    skipped: list[_Row], numeric: list[int], width: int, header: int | None
) -> None:
    """Name each line above the data that is neither the header nor plainly a title."""
    if not (is_named := header is not None):
        header = next((i for i, row in enumerate(skipped) if _fills(row, numeric, width)), None)
    for index, row in enumerate(skipped):
        cells = [cell for cell in row.cells if cell]
        numbers = list(filter(is_number, cells))
        counts = numbers[:MIN_SEQUENCE_LENGTH] == [str(n + 1) for n in range(MIN_SEQUENCE_LENGTH)]
        is_doubtful = bool(numbers) if header is None else index > header or set(cells) == {"-"}
        n_more = "".join(cells).count("\n") * (index != header)
        if is_doubtful or n_more or (counts and not is_named):
            shown = " ".join(", ".join(cells).split())[:40]
            place = f"line {row.line}" + f" to {row.line + n_more}" * bool(n_more)
            message = f"In a table, {place} ({shown}) is left out as a heading."
            warnings.warn(message, stacklevel=2)


def _fills(row: _Row, numeric: list[int], width: int) -> bool:
    """Whether the row could be a header, which may have no name for the first column."""
    is_named = row.cells == list(map(str, range(width - 1))) or not any(map(is_number, row.cells))
    is_short = len(row.cells) == width - 1 > 1 and is_named
    return all(row.cells if is_short else (_cell(row, c) for c in numeric[1:] or numeric))


def _parse_head(head: list[str], separator: str) -> list[_Row]:
    rows = []
    # The head may end inside quotes. A quote that is never closed is reported with the data.
    with suppress(ValueError):
        for row in rows_of(head, separator):
            rows.append(_Row(row.line, list(map(normalize, row.text.split(row.separator)))))
    return rows


def _detect_separator(head: list[str], suffix: str) -> str:
    def later(separator: str) -> list[list[str]]:
        rows = _parse_head(head, separator)
        return [row.cells for row in rows[len(rows) // 2 :]]

    def splits(separator: str) -> bool:
        return _mostly([len(cells) > 1 for cells in later(separator)])

    def numbers(rows: list[list[str]]) -> int:
        return sum(is_number(cell) for cells in rows for cell in cells[:100])

    words = [cells for cells in later(" ") if numbers([cells])] or later(" ")
    # A comma may be a decimal mark, so other separators win, unless they are inside its cells.
    for separator in "\t;|":
        if splits(separator) and (numbers(later(separator)) or not numbers(later(","))):
            padded = any(cell.endswith((",", ";")) for cell in later(separator)[0][:1])
            if not padded:
                return separator
    spaced = _mostly([numbers([cells]) > 1 and is_number(cells[1]) for cells in words])
    spaced &= 2 * len(words) >= len(later(" "))
    # Outside a .csv file, "cat, tabby" among other words is one label.
    prose = (
        suffix != ".csv"
        and not numbers(words + later(","))
        and not re.search(r",\S", "".join(head))
    )
    if prose and len(later(",")) > 1 and (suffix == ".tsv" or min(map(len, later(","))) == 1):
        return "\t"
    if splits(","):
        loose = any(
            "," in cell and (cell.strip(",") != cell or not is_number(cell))
            for cells in words
            for cell in cells
        )
        return " " if spaced and not loose else ","
    # "class 1" is one label, while "a.jpg 1" is two cells. A single line is a row of cells.
    paired = _mostly([numbers([cells]) > 0 for cells in later(" ")]) and (
        len({len(cells) for cells in words}) == 1
        and len(set(head)) > 0.9 * len(head)
        and len({cell for cells in words for cell in cells if not is_number(cell)}) > 1
    )
    return " " if spaced or paired or len(_parse_head(head, " ")) == 1 else ","


def _named_header(rows: list[_Row], numeric: list[int], key: str | None) -> int | None:
    """Return the index of a header row that contains `key`, "id" or a name such as "label"."""
    times = Counter(cell for row in rows for cell in row.cells)
    for index, row in enumerate(rows[: min(_TITLE_ROWS, len(rows) - 1)]):
        if len(row.cells) != len(rows[index + 1].cells) or not all(row.cells[1:-1]):
            continue
        words = [cell for cell in row.cells if times[cell] == 1 and not is_number(cell)]
        known = [word for word in words if word != "y" or not numeric]
        if key in words or any(LABEL_NAME.fullmatch(w) or w.lower() == "id" for w in known):
            return index
        if any(is_number(_cell(row, c)) for c in numeric):
            break
    return None


def _is_units_row(row: _Row, below: list[_Row]) -> bool:
    """Whether the row under the header gives units, like "mm,kg,": no numbers and no labels."""
    later = {cell for other in below for cell in other.cells if cell}
    return not (_is_failed(row.cells) or any(_is_value(c) or c in later for c in row.cells))


def _is_failed(cells: list[str]) -> bool:
    """Whether the cells stand for values that could not be had, as "None,None" does."""
    return _mostly([bool(_PLACEHOLDER.fullmatch(cell)) for cell in cells if cell])


def _first_data_row(rows: list[_Row], numeric: list[int], width: int) -> int:
    """The index of the first row below the title and the header."""
    if not numeric:
        return int(len(rows) > 1 and not rows[0].cells[0] and all(rows[1].cells))
    for index, row in enumerate(rows):
        below = rows[index + 1 :]
        has_header = width > 2 and index > 0 and _fills(rows[index - 1], numeric, width)
        if not has_header and _is_numbered_header(row, below, numeric, width):
            return index + 1
        filled = [cell for c in numeric if (cell := _cell(row, c))]
        if (len(row.cells) == width and _is_failed(filled)) or row.cells in (
            r.cells for r in below[-30:] if width == 1
        ):
            return index
        # A title may hold a number, as in "Exported,2024", but it does not fill the row.
        starts_with_text = numeric[0] == 0 and bool(row.cells[0]) and not _is_value(row.cells[0])
        if starts_with_text and (len(row.cells) != width or len(filled) < len(numeric)):
            has_header_below = any(
                not any(map(_is_value, other.cells)) for other in below[:_TITLE_ROWS]
            )
            if has_header_below or 2 * sum(map(is_number, filled)) <= min(len(filled), width - 1):
                continue
        if any(map(is_number, filled)) or _mostly([_is_value(cell) for cell in filled]):
            return index
        # A first cell that recurs is a label and not a title, even if its row has no numbers.
        if not filled and any(row.cells[0] == other.cells[0] != "" for other in below):
            return index
    return len(rows)


def _is_numbered_header(row: _Row, below: list[_Row], numeric: list[int], width: int) -> bool:
    """Whether the row is the header 0, 1, 2, ... that pandas gives to unnamed columns."""
    places = [c for c, cell in enumerate(row.cells) if is_number(cell)]
    cells = [row.cells[c] for c in places]
    if not (below and cells):
        return False
    if cells != [str(n) for n in range(len(cells))]:
        from_one = cells == [str(n + 1) for n in range(len(cells))]
        if not (from_one and len(cells) >= MIN_SEQUENCE_LENGTH):
            return False
    others = [_cell(row, c) for c in numeric if c not in places]
    if not all(is_missing(cell) or is_list(cell) for cell in others):
        return True
    if not row.cells[0] and all(_cell(other, 0) for other in below):
        return True
    if len(row.cells) == width - 1 > 1 and below[0].cells[0] == "0":
        return True
    if len(cells) == 1 or others:
        return False
    under = [[_cell(other, c) for other in below] for c in places]
    fractions = [not re.fullmatch(r"[+-]?\d*", cell) for column in under for cell in column]
    if any(fractions) if cells[0] == "0" else _mostly(fractions):
        return True
    if under[0][0] == str(int(cells[-1]) + 1) and under[1][0] == str(int(cells[-1]) + 2):
        return False
    if any(other.cells == row.cells for other in below):
        return False
    if any(map(LABEL_NAME.fullmatch, row.cells)):
        return True
    if cells[0] == "0":
        largest = max(
            float(cell) for column in under for cell in ["0", *column] if cell.strip("+-")
        )
        if len(cells) >= MIN_SEQUENCE_LENGTH or largest <= 1 or largest > 4 * len(cells) > 8:
            return len(cells) > 2
    raise ValueError(
        f"line {row.line} counts from {cells[0]}, so it may be a header or a row of values. "
        "Delete it if it is a header. If it is not, put a line of column names above it."
    )


def _header_in_comment(head: list[str], first_line: int, separator: str) -> list[str]:
    """The cells of the last comment above the values, where np.savetxt puts its header."""
    comments = [head[i][2:] for i in range(first_line) if is_comment(head, i)]
    return next((row.cells for row in _parse_head(comments[-1:], separator)), [])


def _column_names(above: list[str], width: int, body: list[_Row], quoted: bool) -> list[str]:
    """Return the row above the data as column names, or [] if its width shows it is a title."""
    length = max((c + 1 for c, cell in enumerate(above) if cell), default=0)
    if length == width:
        return [above[0].removeprefix("#"), *above[1:width]]
    # R gives no name to the column of row names.
    firsts = [row.cells[0] for row in body]
    counted = any(firsts == [str(n + base) for n in range(len(body))] for base in (0, 1))
    if 0 < length == width - 1 == len(above) and len(set(firsts)) == len(firsts):
        whole = all(cell.isdigit() or not is_number(cell) for cell in firsts)
        if (quoted and whole) or (counted and len(body) > 2):
            return ["", *above]
    return []


def _cell(row: _Row, column: int) -> str:
    return row.cells[column] if column < len(row.cells) else ""


def _is_value(cell: str) -> bool:
    """Whether the cell is a number, a list of them, or a placeholder such as NA or inf."""
    missing = (bool(cell) and is_missing(cell)) or cell.lower() in ("inf", "-inf")
    return is_number(cell) or missing or is_list(cell)


def _mostly(flags: list[bool], one_in: int = 2) -> bool:
    """Whether more than one in `one_in` of the flags are true."""
    return one_in * sum(flags) > len(flags)
