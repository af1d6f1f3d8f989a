"""Encode into a file in blocks, so that the rows and the codes may be larger than memory."""

import os
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.lib.format import write_array_header_1_0
from numpy.typing import ArrayLike, NDArray

from halfhash._files import StrPath, check_output, replacing
from halfhash._progress import task
from halfhash.bindings import RUNTIME_TYPES, Model, Rows, as_rows, check_model, non_finite_error
from halfhash.data._formats import hex_lines
from halfhash.data._formats.arrays import split_key
from halfhash.data._read import open_rows

_BLOCK_BYTES = 64 << 20

Codes = NDArray[np.uint8]


def _to_bvecs(codes: Codes) -> bytes:
    length = np.array([codes.shape[1]], "<i4").view(np.uint8)
    return np.hstack([np.broadcast_to(length, (len(codes), length.size)), codes]).tobytes()


_WRITERS: dict[str, Callable[[Codes], bytes]] = {
    ".npy": np.ndarray.tobytes,
    ".bvecs": _to_bvecs,
    ".hex": hex_lines.to_lines,
}


def write_codes(
    model: Model, X: ArrayLike | StrPath, path: StrPath, *, n_jobs: int | None = 1
) -> int:
    """Encode `X` into the file `path`, and return the number of codes.

    Parameters
    ----------
    model : Model
    X : array-like of shape (n, n_features), or a path as `read` takes it
        A .npy, vecs or HDF5 file is read in blocks, and may be larger than memory.
    path : str or path
        The extension names the format: .npy, .bvecs, or .hex for a line of hexadecimal digits a
        code. If anything fails, an older file at `path` stays intact.
    n_jobs : int or None
        Threads. None is every core.

    Examples
    --------
    >>> halfhash.data.write_codes(halfhash.load("sift-256"), "base.bvecs", "codes.npy")
    """
    check_model(model)
    if isinstance(X, str | os.PathLike):
        check_codes_output(path, [split_key(X)[0]])
        with open_rows(X) as rows:
            return encode_into(path, model, rows, n_jobs)
    check_codes_output(path, _mapped_files(X))
    # A DataFrame has a shape and no dtype.
    dtype = getattr(X, "dtype", None)
    is_array = isinstance(dtype, np.dtype) and not dtype.hasobject and not hasattr(X, "toarray")
    return encode_into(path, model, X if is_array else model._rows(X), n_jobs)


def check_codes_output(path: StrPath, inputs: Iterable[StrPath] = ()) -> None:
    check_output(path, inputs)
    if _suffix_of(path) not in _WRITERS:
        raise ValueError(
            f"Cannot write {path}: codes are written as {', '.join(_WRITERS)}. Use one of those."
        )


def encode_into(path: StrPath, model: Model, rows: Any, n_jobs: int | None) -> int:
    """Encode `rows`, which may be any object with a shape, a dtype and slicing by rows."""
    if rows.shape[1:] != (model.n_features,):
        rows = _as_single_row_or_empty(model, rows)
    with task("Encoding", len(rows)) as advance:
        _write(path, (len(rows), model.n_bytes), _encoded_blocks(model, rows, n_jobs, advance))
    return len(rows)


def save_codes(path: StrPath, codes: Codes) -> None:
    _write(path, codes.shape, [codes] if len(codes) else [])


def _suffix_of(path: StrPath) -> str:
    # A name with no extension, such as /dev/stdout, gets the default format.
    return Path(path).suffix.lower() or ".npy"


def _mapped_files(array: object) -> Iterator[StrPath]:
    while isinstance(array, np.ndarray):
        if isinstance(array, np.memmap) and array.filename:
            yield array.filename
        array = array.base


def _as_single_row_or_empty(model: Model, rows: Any) -> Rows:
    """Accept one 1-D row or an empty array. Any other shape raises before data is read."""
    if rows.shape == (model.n_features,):
        return as_rows(rows[:])[None]
    model._refuse_unless_empty(rows.shape)
    return model._rows(None)


def _write(path: StrPath, shape: tuple[int, ...], blocks: Iterable[Codes]) -> None:
    suffix = _suffix_of(path)
    with replacing(path) as file:
        if suffix == ".npy":
            write_array_header_1_0(file, {"descr": "|u1", "fortran_order": False, "shape": shape})
        for codes in blocks:
            file.write(_WRITERS[suffix](codes))


def _encoded_blocks(
    model: Model, rows: Any, n_jobs: int | None, advance: Callable[[int], None]
) -> Iterator[Codes]:
    # The budget covers a float32 copy of each value, and three copies of each code as hex text.
    value_bytes = rows.dtype.itemsize + (0 if rows.dtype in RUNTIME_TYPES else 4)
    step = _BLOCK_BYTES // (model.n_features * value_bytes + 6 * model.n_bytes) or 1
    for start in range(0, len(rows), step):
        codes = _encode_block(model, as_rows(rows[start : start + step]), start, n_jobs)
        yield codes
        advance(len(codes))


def _encode_block(model: Model, block: Rows, start: int, n_jobs: int | None) -> Codes:
    try:
        return model.encode(block, n_jobs=n_jobs)
    except ValueError:
        is_finite = np.isfinite(block).all(axis=1)
        if is_finite.all():
            raise
        raise non_finite_error(start + int(is_finite.argmin())) from None
