"""Turn a text file into rows, each with the number of its line."""

import csv
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

from halfhash.data._formats.errors import translate_errors
from halfhash.data._formats.table.cells import LINE_END, normalize

# ASCII's unit separator stands between the cells of a row that had quotes.
CELL_SEPARATOR = "\x1f"
# A table is not prose, so a sample of one byte leaves the choice to marks and valid sequences.
_SAMPLING: dict[str, Any] = {"steps": 1, "chunk_size": 1, "preemptive_behaviour": False}
_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]
_WORD_VECTOR = re.compile(r"\S+( -?\d[-+.e\d]*)+\s*")


# A line's number, its text and its separator. A NamedTuple would slow a long table down.
Row = tuple[int, str, str]


class HeadRow(NamedTuple):
    line: int
    cells: list[str]

    def cell(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""


def suffix_of(file: Path) -> str:
    """The extension that names the format, which is the one before .gz."""
    return Path(file.name.lower().removesuffix(".gz")).suffix


def read_bytes(file: Path) -> bytes:
    import pyarrow as pa

    if file.suffix.lower() != ".gz":
        return file.read_bytes()
    with file.open("rb") as stream, translate_errors("a gzip file", OSError):
        return bytes(pa.input_stream(stream, compression="gzip").read())


def read_text(file: Path) -> str:
    """Return the text of a file, gzipped or not, with Unix line ends."""
    from charset_normalizer import from_bytes

    match = from_bytes(read_bytes(file), threshold=99, cp_isolation=_ENCODINGS, **_SAMPLING).best()
    if match is None or "\0" in (text := str(match)):
        raise ValueError(
            "it is not text in UTF-8, Windows-1252, or UTF-16 with a byte-order mark. "
            "Save it as UTF-8."
        )
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    # Joined files keep their byte-order marks, and DOS ends a file with Ctrl-Z.
    return text.replace("\ufeff", "").replace("\x1a", "")


def is_comment(lines: list[str], index: int) -> bool:
    """A space must follow "#", since "#N/A" is a value. Among word vectors, "#" is a word."""
    line = lines[index]
    return line[:2] in ("# ", "#") and not any(
        _WORD_VECTOR.fullmatch(line) and len(other.split()) == len(line.split())
        for other in lines[max(index - 1, 0) : index + 2]
        if re.match(r"[^#]", other) and not re.match(r"\s*[-+]?\.?\d", other)
    )


def rows_of(lines: list[str], separator: str) -> Iterator[Row]:
    """Yield the rows that are not empty. A space as the separator means any run of blanks."""
    end, content = 0, re.compile(rf"[^\s{re.escape(separator)}]")
    bare = list(map(_with_single_spaces, lines)) if separator == " " else lines
    for index, line in enumerate(bare):
        if index < end or (line[:1] == "#" and is_comment(lines, index)):
            continue
        if '"' in line and (quoted := _unquote(bare, index, separator)):
            text, end = quoted
            if text.strip():
                yield index + 1, text, CELL_SEPARATOR
        elif line[-1:].isdigit() or content.search(line):
            yield index + 1, line, separator


def parse_head(lines: list[str], separator: str) -> list[HeadRow]:
    rows = []
    # The lines may end inside quotes. A quote that is never closed is reported with the data.
    with suppress(ValueError):
        for number, text, between in rows_of(lines, separator):
            rows.append(HeadRow(number, list(map(normalize, text.split(between)))))
    return rows


def _with_single_spaces(line: str) -> str:
    return (re.sub("[ \t]+", " ", line) if "  " in line or "\t" in line else line).strip(" ")


def _unquote(lines: list[str], index: int, separator: str) -> tuple[str, int] | None:
    """Return a row's text and its last line's number, or None if its quote is part of a word."""
    # The reader goes on to the empty last line only if the quote is never closed.
    feed = chain((lines[i] + "\n" for i in range(index, len(lines))), [""])
    reader, cells = csv.reader(feed, delimiter=separator, skipinitialspace=True), []
    with suppress(csv.Error):
        cells = next(reader)
    end = index + reader.line_num
    widths = [line.count(separator) + 1 for line in lines[index:end] if line]
    is_closed = bool(cells) and end <= len(lines)
    if not is_closed and separator == " ":
        return None
    # A quote must not swallow lines that are rows in themselves.
    if len(widths) > 1 and '"[' not in lines[index]:
        are_rows = 2 * widths.count(len(cells)) > len(widths)
        if are_rows or not is_closed or re.match(r'"\w', lines[end - 1]):
            return None
    if is_closed:
        return CELL_SEPARATOR.join(cells).replace("\n", LINE_END), end
    raise ValueError(
        f"line {index + 1} opens a quote that is not closed, or a cell too long to be a value. "
        "Fix the line, or copy the file again if it was cut short."
    )
