"""Detect a text table's layout from its first lines."""

import re
from itertools import islice
from typing import NamedTuple

from halfhash.data._formats.table.cells import is_number, normalize
from halfhash.data._formats.table.header import Head
from halfhash.data._formats.table.separator import detect_separator
from halfhash.data._formats.table.text import HeadRow, is_comment, parse_head, rows_of

_HEAD_ROWS = 60


class Layout(NamedTuple):
    separator: str
    first_line: int
    names: list[str]  # empty where there is no header
    columns: range  # those of data, without the margin and the rows' names
    margin: int  # the number of blank leading columns


def detect_layout(all_lines: list[str], key: str | None, suffix: str) -> Layout:
    """`key` is the column that the user asked for. A row that contains it is the header."""
    lines = _first_lines(all_lines)
    if declared := re.fullmatch(r'(?i)"?sep=(.)"?[,;\t]*\s*', lines[0]):
        separator, lines[0] = declared[1], ""
    else:
        separator = detect_separator(lines, suffix)
    if not (rows := parse_head(lines, separator)):
        list(rows_of(lines, separator))  # An open quote has its own error.
        raise ValueError("it has no rows of values. Write or copy it again.")
    head = Head(rows)
    if separator == " " and (word := _first_word_vector(head, all_lines)):
        return Layout(separator, word.line, [], range(1, head.width), 0)

    named = head.named_header(key and normalize(key))
    start = head.first_data_row() if named is None else named + 1
    above = rows[start - 1].cells if start else _header_in_comment(lines, rows[0].line, separator)
    if named is not None and head.holds_units(start):
        start += 1
    body = rows[start:]
    if not body or (len(rows) == 1 and not head.numeric and key in rows[0].cells):
        raise ValueError("it has a header and no rows of values. Write or copy it again.")
    head.warn_of_doubtful_rows(start, named)

    used = [c for c in range(head.width) if any(row.cell(c) for row in body)] or [0]
    width = 1 + max([used[-1], *(c for c, name in enumerate(above[: head.width]) if name)])
    names = _column_names(above, width, body, lines[body[0].line - 1].startswith('"'))
    margin = next((c for c, name in enumerate(names[: used[0]]) if name), used[0])
    is_unnamed = width - margin > 1 and names[margin : margin + 1] in ([""], ["Unnamed: 0"])
    is_index = is_unnamed and not any(re.fullmatch(r"-?\d*[.,]\d+", r.cell(margin)) for r in body)
    return Layout(separator, body[0].line, names, range(margin + is_index, width), margin)


def _first_lines(lines: list[str]) -> list[str]:
    filled = (i for i, line in enumerate(lines) if line.strip(" \t,;") and not is_comment(lines, i))
    n_lines = len(lines) if lines[-1] else max(len(lines) - 1, 1)
    return lines[: next(islice(filled, _HEAD_ROWS, None), n_lines)]


def _first_word_vector(head: Head, lines: list[str]) -> HeadRow | None:
    """If each row is a word and its vector, as from GloVe. word2vec puts their shape above."""
    rows, width = head.rows, head.width
    if width < 3 or len(rows) < 2 or head.numeric[1 - width :] != list(range(1, width)):
        return None
    word, *rest = rows[0].cells
    if word.isdecimal() and rest == [str(width - 1)]:
        if (found := sum(map(bool, lines)) - 1) != int(word):
            raise ValueError(
                f"line {rows[0].line} announces {word} words, and {found} follow. "
                "Copy the file again if it was cut short, or else delete the line."
            )
        return rows[1]
    is_vector = len(rest) == width - 1 and all(map(is_number, rest)) and "." in "".join(rest)
    are_words = 0 not in head.numeric and len({row.cells[0] for row in rows}) == len(rows)
    return rows[0] if is_vector and are_words else None


def _header_in_comment(lines: list[str], first_line: int, separator: str) -> list[str]:
    """The cells of the last comment above the values, where np.savetxt puts its header."""
    comments = [lines[i][2:] for i in range(first_line) if is_comment(lines, i)]
    return next((row.cells for row in parse_head(comments[-1:], separator)), [])


def _column_names(above: list[str], width: int, body: list[HeadRow], quoted: bool) -> list[str]:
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
