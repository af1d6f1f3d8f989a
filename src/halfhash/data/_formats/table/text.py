"""Turn a text file into rows of cells, whatever its encoding and line ends."""

import codecs
import csv
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

# UTF-32's little-endian mark begins with UTF-16's, so it comes first.
_BYTE_ORDER_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
    codecs.BOM_UTF8: "utf-8-sig",
}
# Joins the cells of a `Row`. No line may contain NUL, so it cannot occur inside a cell.
CELL_SEPARATOR = "\0"
_CONTENT = re.compile(r"[^\s\0]")


@dataclass
class Row:
    """Splitting a row costs more than parsing it, so `text` keeps its cells joined."""

    line: int
    text: str

    @cached_property
    def cells(self) -> list[str]:
        return self.text.split(CELL_SEPARATOR)

    def cell(self, column: int) -> str:
        """Splits from the nearer end, since labels mostly come first or last."""
        after = self.text.count(CELL_SEPARATOR) - column
        if column <= after:
            return self.text.split(CELL_SEPARATOR, column + 1)[column]
        return self.text.rsplit(CELL_SEPARATOR, after + 1)[1]


def detect_encoding(file: Path) -> str:
    with file.open("rb") as stream:
        start = stream.read(4096)
    for mark, encoding in _BYTE_ORDER_MARKS.items():
        if start.startswith(mark):
            return encoding
    even, odd = start[::2].count(0), start[1::2].count(0)
    if max(even, odd) > len(start) / 4:
        return "utf-16-be" if even > odd else "utf-16-le"
    try:
        with file.open(encoding="utf-8") as text:
            while text.read(1 << 20):
                pass
    except UnicodeError:
        return "cp1252"
    return "utf-8"


def lines_of(file: Path, encoding: str) -> Iterator[str]:
    try:
        with file.open(encoding=encoding) as text:
            for number, line in enumerate(text, 1):
                if CELL_SEPARATOR in line:
                    raise ValueError(f"line {number} is not text. Save the table as CSV.")
                # DOS ends a file with Ctrl-Z.
                yield line.lstrip("\ufeff").rstrip("\x1a")
    except UnicodeError:
        raise ValueError(
            "it is not whole text in UTF-8, UTF-16 or Windows-1252. Save it as CSV in UTF-8."
        ) from None


def is_comment(line: str) -> bool:
    """A space must follow the "#", since "#N/A" and "#1" are values."""
    return line.startswith(("# ", "#\n"))


def rows_of(lines: Iterable[str], separator: str) -> Iterator[Row]:
    """Yield the non-empty rows. A space as the separator means any run of whitespace."""
    numbered = enumerate((_clean_line(line, separator) for line in lines), 1)
    for number, line in numbered:
        if '"' in line or len(line) > csv.field_size_limit():
            text = CELL_SEPARATOR.join(_parse_quoted_row(number, line, numbered, separator))
        else:
            text = line.removesuffix("\n").replace(separator, CELL_SEPARATOR)
        if _CONTENT.search(text):
            yield Row(number, text)


def _clean_line(line: str, separator: str) -> str:
    if is_comment(line):
        return ""
    return " ".join(line.split()) if separator == " " else line


def _parse_quoted_row(
    number: int, first: str, later: Iterator[tuple[int, str]], separator: str
) -> list[str]:
    """Return a row's cells, consuming `later` lines while a quote is open."""

    def feed() -> Iterator[str]:
        yield first
        yield from (line for _, line in later)
        raise csv.Error

    try:
        return next(csv.reader(feed(), delimiter=separator, skipinitialspace=True))
    except csv.Error:
        raise ValueError(
            f"line {number} opens a quote that is not closed, or a cell too long to be a value. "
            "Fix the line, or copy the file again if it was cut short."
        ) from None
