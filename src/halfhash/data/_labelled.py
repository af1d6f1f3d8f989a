"""Read features with their labels, which are a file, FILE:KEY or a column of the same table."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from halfhash.data._formats.arrays import split_key
from halfhash.data._formats.errors import naming
from halfhash.data._formats.table import reader
from halfhash.data._formats.table.layout import LABEL_NAME
from halfhash.data._formats.table.reader import Table
from halfhash.data._read import READERS, read

_HEADING_ROWS = 3


def read_labelled(
    data: str, labels: str | None, n_features: int | None = None, option: str = "--labels"
) -> tuple[NDArray[Any], NDArray[Any] | None]:
    """`n_features` is what a model takes, and `option` is how the user gives `labels`."""
    file, key = split_key(data)
    own = None if labels is None else _own_column(file, labels)
    if labels and key and own is None and labels.isidentifier() and not Path(labels).exists():
        raise ValueError(f"There is no file {labels}. For an array, give {option} {file}:{labels}")
    y = None if labels is None or own is not None else _read_labels(labels, option)
    if is_table(file):
        with _reading(file, option):
            table = Table(file, own)
            taken = [] if own is None else table.select(own)
            columns = [c for c in table.select(key) if c not in taken]
            while labels is not None and key is None and len(columns) > 1:
                if (words := table.text_column(columns)) is None:
                    break
                message = f"In {file}, {table.title(words)} holds text, and is left out."
                warnings.warn(message, stacklevel=2)
                columns.remove(words)
            if not columns:
                raise ValueError("it has no columns but the labels. Name a table of features.")
            if taken:
                y = table.values(taken, check_ids=False)
        _refuse_extra_column(table, columns, n_features, option, key is None, bool(taken))
        with _reading(file, option):
            X = table.matrix(columns, check_ids=key is None and len(columns) != n_features)
    else:
        X = read(data)
    if labels is not None and y is not None and own is None:
        y = _fitted(y, X, data, labels)
    return X, y


def is_table(file: Path) -> bool:
    return READERS.get(file.suffix.lower()) is reader.read and file.is_file()


def _read_labels(labels: str, option: str) -> NDArray[Any]:
    """Of a table such as "file,label", the column that is named for labels."""
    file, key = split_key(labels)
    if key is not None or not is_table(file):
        return read(labels)
    with _reading(file, option):
        table = Table(file, None)
        columns = table.select(None)
        if len(named := _named_for_labels(table, columns)) == 1 and len(columns) <= 2:
            columns = named
        if len(columns) > 1 and table.has_several_rows() and table.text_column(columns) is not None:
            likely = table.key((named or columns)[-1])
            raise ValueError(f"it has {len(columns)} columns. Name one, as in {file}:{likely}")
        return table.values(columns, check_ids=True)


def _named_for_labels(table: Table, columns: list[int]) -> list[int]:
    names = table.names
    named = [c for c in columns if names and LABEL_NAME.fullmatch(names[c])]
    # Beside an x, y is a coordinate.
    return [c for c in named if names[c] != "y" or "x" not in names]


def _own_column(file: Path, labels: str) -> str | None:
    """The key, if the labels are in the features' own table."""
    if not is_table(file):
        return None
    source, key = split_key(labels)
    if source.is_file():
        return key if source.samefile(file) else None
    return None if Path(labels.partition(":")[0]).suffix.lower() in READERS else labels


@contextmanager
def _reading(file: Path, option: str) -> Iterator[None]:
    with naming(file):
        try:
            yield
        except ValueError as error:
            raise ValueError(str(error).replace("--labels", option)) from None


def _refuse_extra_column(
    table: Table, columns: list[int], n_features: int | None, option: str, whole: bool, taken: bool
) -> None:
    named = _named_for_labels(table, columns)
    if n_features is None:
        if not (named and whole) or (taken and table.names[named[0]] == "y"):
            return
        column, found = named[0], f"{table.file} has a column that may not be a feature."
    elif len(columns) == n_features + 1:
        found = f"{table.file} has {len(columns):,} columns and the model takes {n_features:,}."
        with _reading(table.file, option):
            text = table.text_column(columns)
            if text is None and not named and whole:
                table.matrix(columns, check_ids=True)
        column = text if text is not None else named[0] if named else columns[-1]
    else:
        return
    remedy = table.leaving_out(column, columns) if taken else f"pass {option} {table.key(column)}"
    keep = f" To keep it, write {table.file}:.." if n_features is None else ""
    raise ValueError(f"{found} If {table.title(column)} is not a feature, {remedy}.{keep}")


def _fitted(y: NDArray[Any], X: NDArray[Any], data: str, labels: str) -> NDArray[Any]:
    """The labels as one to a row. The number of rows settles what their file alone could not."""
    if X.ndim != 2 or y.ndim not in (1, 2):
        return y
    if y.ndim == 2 and len(y) == 1 != len(X):
        y = y[0]
    extra = len(y) - len(X)
    from_table = is_table(split_key(labels)[0])
    if from_table and 0 < extra <= _HEADING_ROWS and _is_heading(y, extra):
        if y.dtype.kind != "U":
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


def _is_heading(y: NDArray[Any], n_rows: int) -> bool:
    """Whether the first rows are pandas' count from 0, or words that no later row repeats."""
    if y.dtype.kind != "U":
        return n_rows == 1 and np.array_equal(y[0].ravel(), np.arange(y[0].size))
    if np.isin(y[:n_rows], y[n_rows:]).any():
        return False
    return n_rows == 1 or bool(np.unique(y[n_rows:], return_counts=True)[1].min() > 1)
