"""Load the cells of a text, Parquet or JSON Lines table as Arrow columns."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from halfhash.data._formats.errors import translate_errors
from halfhash.data._formats.table.layout import Layout, detect_layout
from halfhash.data._formats.table.text import (
    CELL_SEPARATOR,
    Row,
    read_bytes,
    read_text,
    rows_of,
    suffix_of,
)

TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".dat", ".vec", ".parquet", ".jsonl", ".ndjson")
# Far more than a model's features, since a line may also hold a label for every row.
_MAX_CELLS = 1_000_000


class Source(NamedTuple):
    columns: list[Any]
    names: list[str]
    # The columns that are read without a key, which leaves out the rows' names.
    data: Sequence[int]
    # The rest is for text alone: each row's line, and whether the last may be cut short.
    lines: Sequence[int] = ()
    separator: str = ","
    is_unended: bool = False


def load(file: Path, key: str | None) -> Source:
    import pyarrow as pa
    from pyarrow import json, parquet

    if (suffix := suffix_of(file)) not in (".parquet", ".jsonl", ".ndjson"):
        return _load_text(read_text(file).split("\n"), key, suffix)
    content = read_bytes(file) if suffix == ".parquet" else read_text(file).encode()
    kind = "Parquet" if suffix == ".parquet" else "JSON Lines, with an object on each line"
    with translate_errors(kind, pa.ArrowException, OSError):
        if suffix == ".parquet":
            table = parquet.ParquetFile(pa.BufferReader(content)).read()
        else:
            table = json.read_json(pa.BufferReader(content), json.ReadOptions(block_size=1 << 26))
    index = (table.schema.pandas_metadata or {}).get("index_columns", [])
    data = [c for c, name in enumerate(table.column_names) if name not in index]
    if not (data and table.num_rows):
        raise ValueError("it has no rows of values. Write or copy it again.")
    return Source(table.columns, table.column_names, data)


def _load_text(lines: list[str], key: str | None, suffix: str) -> Source:
    import pyarrow as pa
    from pyarrow import csv

    for number, line in enumerate(lines, 1):
        if len(line) > _MAX_CELLS and (count := max(map(line.count, ",;\t| ")) + 1) > _MAX_CELLS:
            raise ValueError(
                f"line {number} has {count:,} cells, and the limit is {_MAX_CELLS:,}. "
                "Write each vector or label on a line of its own."
            )
    layout = detect_layout(lines, key, suffix)
    rows = [row for row in rows_of(lines, layout.separator) if row.line >= layout.first_line]
    content = "\n".join([_fit(row, layout) for row in rows]).encode() + b"\n"
    names = list(map(str, range(layout.width)))
    table = csv.read_csv(
        pa.BufferReader(content),
        csv.ReadOptions(
            column_names=names, block_size=min(len(content), 1 << 26), use_threads=False
        ),
        csv.ParseOptions(delimiter=CELL_SEPARATOR, quote_char=False, ignore_empty_lines=False),
        csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()), check_utf8=False),
    )
    is_unended = rows[-1].line == len(lines) and not rows[-1].text.endswith(CELL_SEPARATOR)
    numbers = [row.line for row in rows]
    return Source(
        table.columns, layout.names, layout.columns, numbers, layout.separator, is_unended
    )


def _fit(row: Row, layout: Layout) -> str:
    """Return the row's text without spare empty cells. Refuse a row of another width."""
    if row.text.count(CELL_SEPARATOR) + 1 == layout.width and not layout.margin:
        return row.text
    cells = row.text.split(CELL_SEPARATOR)
    left, right = ("".join(c).strip() for c in (cells[: layout.margin], cells[layout.width :]))
    if left or right or len(cells) < layout.width:
        found = len(cells) - layout.margin * (not left)
        raise ValueError(
            f"line {row.line} has {found:,} cell{'s' * (found != 1)} where other rows have "
            f"{layout.width - layout.margin:,}. Fix or delete the line, "
            "or copy the file again if it was cut short."
        )
    return CELL_SEPARATOR.join(cells[: layout.width])
