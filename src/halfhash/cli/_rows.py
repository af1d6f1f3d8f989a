"""Open the rows that a command is given, and go through them in blocks."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from halfhash._progress import no_display, shown_by, task
from halfhash.bindings import Index, Model, as_rows, non_finite_error
from halfhash.data import PHOTO_SUFFIXES, Rows, is_table, open_rows, read_labelled, split_key

Result = TypeVar("Result")

_BLOCK_BYTES = 64 << 20


def check_photo_suits(model: Model | None, data: str) -> None:
    """A photo is read as SIFT's rows, which a pixel model would take, since they are as wide."""
    if model and model._front_end and split_key(data)[0].suffix.lower() in PHOTO_SUFFIXES:
        raise ValueError(
            f"{data} would give SIFT descriptors, and the model codes halfhash's own keypoints. "
            f"Run: halfhash extract {data} --rows -o FILE.npz, and give FILE.npz:rows."
        )


def open_features(data: str, labels: str | None, n_features: int) -> AbstractContextManager[Rows]:
    """`labels` is a table's column to leave out."""
    if is_table(split_key(data)[0]):
        return nullcontext(Rows.of(read_labelled(data, labels, n_features)[0]))
    if labels is not None:
        raise ValueError(
            f"--labels names a column of a text table, and {data} is not one. Omit it."
        )
    return open_rows(data)


@contextmanager
def open_index_rows(
    index: Index, source: str, as_codes: bool, labels: str | None
) -> Iterator[Rows]:
    """Features for the index's model, or codes if `as_codes` or if it has no model."""
    model = None if as_codes else index.model
    check_photo_suits(model, source)
    width = index.n_bytes if model is None else model.n_features
    with open_features(source, labels, width) as rows:
        if rows.shape == (width,):
            yield Rows.of(rows[:][None])
            return
        if rows.shape[1:] != (width,):
            unit = f"codes of {width:,} bytes" if model is None else f"rows of {width:,} features"
            is_transposed = len(rows.shape) == 2 and rows.shape[0] == width
            is_coded = model is not None and rows.shape[1:] == (index.n_bytes,)
            raise ValueError(
                f"{source} has shape {rows.shape}, and the index takes {unit}."
                + " If each column is one vector, transpose it." * is_transposed
                + f" If it holds codes, give --codes {source}." * is_coded
            )
        yield rows


def map_blocks(
    work: Callable[[NDArray[Any], slice], Result],
    rows: Rows,
    description: str,
    max_rows: int = 2**31,
) -> list[Result]:
    """Call `work` with each block and its place, under one bar. No rows are one empty block."""
    # A value takes at most 8 bytes.
    step = min(max_rows, _BLOCK_BYTES // (8 * rows.shape[1]))
    results = []
    with task(description, len(rows)) as advance, shown_by(no_display):
        for start in range(0, len(rows) or 1, step):
            place = slice(start, start + step)
            block = as_rows(rows[place])
            if block.dtype.kind == "f" and not (finite := np.isfinite(block).all(axis=1)).all():
                raise non_finite_error(start + int(finite.argmin()))
            results.append(work(block, place))
            advance(len(block))
    return results
