"""Load the cells of a text, Parquet or JSON Lines table as Arrow columns."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from halfhash._threads import map_slices, thread_count
from halfhash.data._formats.errors import translate_errors
from halfhash.data._formats.table import text
from halfhash.data._formats.table.cells import plain_type
from halfhash.data._formats.table.layout import Layout, detect_layout
from halfhash.data._formats.table.text import CELL_SEPARATOR, Row

TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".dat", ".vec", ".parquet", ".jsonl", ".ndjson")
# Far more than a model's features, since a line may also hold a label for every row.
_MAX_CELLS = 1_000_000
# Not a power of two, at which a block's columns would evict each other from the cache.
_BLOCK_ROWS = 4000


class Source(NamedTuple):
    columns: list[Any]
    names: list[str]
    # The columns that are read without a key, which leaves out the rows' names.
    data: Sequence[int]
    # The rest is for text alone: each row's line, and whether the last may be cut short.
    lines: Sequence[int] = ()
    separator: str = ","
    is_unended: bool = False


def in_blocks(work: Callable[[slice], Any], n_rows: int) -> list[Any]:
    return map_slices(work, n_rows, _BLOCK_ROWS, thread_count(None))


def load(file: Path, key: str | None) -> Source:
    import pyarrow as pa
    from pyarrow import json, parquet

    if (suffix := text.suffix_of(file)) not in (".parquet", ".jsonl", ".ndjson"):
        return _load_text(text.read_text(file).split("\n"), key, suffix)
    content = text.read_bytes(file) if suffix == ".parquet" else text.read_text(file).encode()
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

    for number, line in enumerate(lines, 1):
        if len(line) > _MAX_CELLS and (count := max(map(line.count, ",;\t| ")) + 1) > _MAX_CELLS:
            raise ValueError(
                f"line {number} has {count:,} cells, and the limit is {_MAX_CELLS:,}. "
                "Write each vector or label on a line of its own."
            )
    layout = detect_layout(lines, key, suffix)
    rows = [row for row in text.rows_of(lines, layout.separator) if row[0] >= layout.first_line]
    *heads, _ = zip(*(_fit(row, layout).split(CELL_SEPARATOR) for row in rows[:20]), strict=True)
    # The last column stays text, whose digits show whether the file was cut short.
    types = [*map(plain_type, heads), "string"]
    try:
        tables = in_blocks(lambda block: _split(rows[block], layout, types), len(rows))
    except pa.ArrowInvalid:
        texts = ["string"] * len(types)
        tables = in_blocks(lambda block: _split(rows[block], layout, texts), len(rows))
    number, last, separator = rows[-1]
    is_unended = number == len(lines) and not last.endswith(separator)
    columns, numbers = pa.concat_tables(tables).columns, [row[0] for row in rows]
    return Source(columns, layout.names, layout.columns, numbers, layout.separator, is_unended)


def _split(rows: list[Row], layout: Layout, types: list[str]) -> Any:
    _, lines, separators = zip(*rows, strict=True)
    # Most blocks can go to Arrow as they stand.
    if not layout.margin and len(set(separators)) == 1:
        with suppress(ValueError):
            return _parse(lines, separators[0], types)
    return _parse([_fit(row, layout) for row in rows], CELL_SEPARATOR, types)


def _parse(lines: Sequence[str], separator: str, types: list[str]) -> Any:
    from pyarrow import BufferReader, csv

    columns = {str(number): kind for number, kind in enumerate(types)}
    return csv.read_csv(
        BufferReader("\n".join([*lines, ""]).encode()),
        csv.ReadOptions(column_names=list(columns), block_size=1 << 30, use_threads=False),
        csv.ParseOptions(delimiter=separator, quote_char=False, ignore_empty_lines=False),
        csv.ConvertOptions(column_types=columns, null_values=[], check_utf8=False),
    )


def _fit(row: Row, layout: Layout) -> str:
    """Return the row's text without spare empty cells. Refuse a row of another width."""
    number, line, separator = row
    cells, width = line.split(separator), layout.columns.stop
    left, right = ("".join(c).strip() for c in (cells[: layout.margin], cells[width:]))
    if left or right or len(cells) < width:
        found = len(cells) - layout.margin * (not left)
        raise ValueError(
            f"line {number} has {found:,} cell{'s' * (found != 1)} where other rows have "
            f"{width - layout.margin:,}. Fix or delete the line, "
            "or copy the file again if it was cut short."
        )
    return CELL_SEPARATOR.join(cells[:width])
