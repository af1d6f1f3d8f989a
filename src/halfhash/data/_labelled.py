"""Read features with their labels, which are a file, FILE:KEY or a column of the same table."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from halfhash.data._formats.arrays import split_key
from halfhash.data._formats.errors import errors_with_filename
from halfhash.data._formats.table.header import LABEL_NAME
from halfhash.data._formats.table.reader import Table
from halfhash.data._formats.table.sources import TABLE_SUFFIXES
from halfhash.data._formats.table.text import suffix_of
from halfhash.data._read import READERS, read

_MAX_HEADER_ROWS = 3


def read_labelled(
    data: str, labels: str | None, n_features: int | None = None, option: str = "--labels"
) -> tuple[NDArray[Any], NDArray[Any] | None]:
    """Return the features, and the labels or None.

    `n_features` is the width that a model expects, if any. `option` is the command-line flag for
    `labels`, which error messages name.
    """
    file, key = split_key(data)
    label_key = None if labels is None else _label_key_in_same_table(file, labels)
    if labels and key and label_key is None and labels.isidentifier() and not Path(labels).exists():
        raise ValueError(f"There is no file {labels}. For an array, give {option} {file}:{labels}")
    y = None if labels is None or label_key is not None else _read_labels(labels, option)
    if is_table(file):
        with _table_errors(file, option):
            table = Table(file, label_key)
            label_columns = [] if label_key is None else table.select(label_key)
            columns = [c for c in table.select(key) if c not in label_columns]
            while labels is not None and key is None and len(columns) > 1:
                if (words := table.text_column(columns)) is None:
                    break
                message = f"In {file}, {table.title(words)} holds text, and is left out."
                warnings.warn(message, stacklevel=2)
                columns.remove(words)
            if not columns:
                raise ValueError("it has no columns but the labels. Name a table of features.")
            if label_columns:
                y = table.values(label_columns, check_ids=False)
        _check_no_extra_column(table, columns, n_features, option, key is None, bool(label_columns))
        with _table_errors(file, option):
            X = table.matrix(columns, check_ids=key is None and len(columns) != n_features)
    else:
        X = read(data)
    if labels is not None and y is not None and label_key is None:
        y = _align_labels(y, X, data, labels)
    return X, y


def is_table(file: Path) -> bool:
    return suffix_of(file) in TABLE_SUFFIXES and file.is_file()


def _read_labels(labels: str, option: str) -> NDArray[Any]:
    """Read a label file. From a table with a header like "file,label", take the label column."""
    file, key = split_key(labels)
    if key is not None or not is_table(file):
        return read(labels)
    with _table_errors(file, option):
        table = Table(file, None)
        columns = table.select(None)
        named = _label_columns(table, table.select(".."))
        # Among columns of 0 and 1 alone, one named "target" may be a tag like the others.
        if len(named) == 1 and (len(columns) <= 2 or not _are_tags(table, columns)):
            columns = named
        if len(columns) > 1 and table.n_rows > 1 and table.text_column(columns) is not None:
            likely = table.key((named or columns)[-1])
            raise ValueError(f"it has {len(columns)} columns. Name one, as in {file}:{likely}")
        return table.values(columns, check_ids=True)


def _are_tags(table: Table, columns: list[int]) -> bool:
    return all(set(table.values([c], check_ids=False).tolist()) <= {-1, 0, 1} for c in columns)


def _label_columns(table: Table, columns: list[int]) -> list[int]:
    names = table.names
    named = [c for c in columns if names and LABEL_NAME.fullmatch(names[c])]
    # "y" is a coordinate, and not a label, if there is also an "x".
    return [c for c in named if names[c] != "y" or "x" not in names]


def _label_key_in_same_table(file: Path, labels: str) -> str | None:
    """Return the column key if `labels` refers to the feature table itself, or else None."""
    if not is_table(file):
        return None
    source, key = split_key(labels)
    if source.is_file():
        return key if source.samefile(file) else None
    return None if Path(labels.partition(":")[0]).suffix.lower() in READERS else labels


@contextmanager
def _table_errors(file: Path, option: str) -> Iterator[None]:
    with errors_with_filename(file):
        try:
            yield
        except ValueError as error:
            raise ValueError(str(error).replace("--labels", option)) from None


def _check_no_extra_column(
    table: Table,
    columns: list[int],
    n_features: int | None,
    option: str,
    all_columns: bool,
    has_labels: bool,
) -> None:
    named = _label_columns(table, columns)
    if n_features is None:
        if not (named and all_columns) or (has_labels and table.names[named[0]] == "y"):
            return
        column, found = named[0], f"{table.file} has a column that may not be a feature."
    elif len(columns) == n_features + 1:
        found = f"{table.file} has {len(columns):,} columns and the model takes {n_features:,}."
        with _table_errors(table.file, option):
            text = table.text_column(columns)
            if text is None and not named and all_columns:
                table.matrix(columns, check_ids=True)
        column = text if text is not None else named[0] if named else columns[-1]
    else:
        return
    remedy = (
        table.how_to_exclude(column, columns)
        if has_labels
        else f"pass {option} {table.key(column)}"
    )
    keep = f" To keep it, write {table.file}:.." if n_features is None else ""
    raise ValueError(f"{found} If {table.title(column)} is not a feature, {remedy}.{keep}")


def _align_labels(y: NDArray[Any], X: NDArray[Any], data: str, labels: str) -> NDArray[Any]:
    """Give each row of `X` one label, using the row count to detect a header or a row vector."""
    if X.ndim != 2 or y.ndim not in (1, 2):
        return y
    if y.ndim == 2 and len(y) == 1 != len(X):
        y = y[0]
    extra = len(y) - len(X)
    from_table = is_table(split_key(labels)[0])
    if from_table and 0 < extra <= _MAX_HEADER_ROWS and _is_header(y, extra):
        if y.dtype.kind not in "UO":
            warnings.warn(
                f"{labels} has one row too many, so its first is taken for pandas' header.",
                stacklevel=2,
            )
        return y[extra:]
    if not extra:
        return y
    found = f"{data} has {len(X):,} rows and {labels} has {len(y):,}"
    if len(y) == X.shape[1]:
        raise ValueError(f"{found}. If each column of {data} is one vector, save it transposed.")
    if y.ndim == 2 and y.shape[1] == len(X):
        raise ValueError(f"{found}. If each row of {labels} is one tag, save it transposed.")
    if from_table:
        raise ValueError(
            f"{found}. Give each row one label, with -1 for none: empty lines are skipped."
        )
    return y


def _is_header(y: NDArray[Any], n_rows: int) -> bool:
    """Whether the first rows are pandas' default header, or words that never recur."""
    if y.dtype.kind not in "UO":
        return n_rows == 1 and np.array_equal(y[0].ravel(), np.arange(y[0].size))
    if np.isin(y[:n_rows], y[n_rows:]).any():
        return False
    return n_rows == 1 or bool(np.unique(y[n_rows:], return_counts=True)[1].min() > 1)
