"""HDF5, as FLANN, ann-benchmarks and h5py write it. A key is a dataset's path in the file."""

import math
import warnings
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from halfhash._extras import require
from halfhash.data._formats.arrays import Entry, Rows, open_entry
from halfhash.data._formats.errors import check_plausible_size, translate_errors

# Larger than HDF5's default, so that a chunk which two slices share is decompressed only once.
_CHUNK_CACHE_BYTES = 32 << 20


def translate_h5py_errors() -> AbstractContextManager[None]:
    """h5py raises many types of error, depending on which part of the file is corrupt."""
    errors = OSError, RuntimeError, LookupError, TypeError, AttributeError, OverflowError
    return translate_errors("an HDF5 file", UnicodeError, *errors)


def is_matlab(file: Path) -> bool:
    with file.open("rb") as stream:
        header = stream.read(128)
    # The version is 2, in either byte order. The text may say 7.0 as well as 7.3.
    return header.startswith(b"MATLAB") and header[124:] in (b"\0\2IM", b"\2\0MI")


def open_file(file: Path) -> Any:
    with translate_h5py_errors():
        return require("h5py").File(file, "r", rdcc_nbytes=_CHUNK_CACHE_BYTES)


def members(group: Any) -> dict[str, Any]:
    """Return a group's members, without soft and external links, which may lead to other files."""
    hard = require("h5py").HardLink
    return {name: group[name] for name in group if isinstance(group.get(name, getlink=True), hard)}


def dataset_rows(dataset: Any) -> Rows:
    h5py = require("h5py")
    if dataset.external or dataset.is_virtual:
        raise ValueError(
            f"{dataset.name} keeps its values in other files, which are never opened. "
            "Copy the values into this one."
        )
    is_text = h5py.check_string_dtype(dataset.dtype) is not None
    if not is_text and dataset.dtype.kind not in "biuf":
        raise ValueError(
            f"{dataset.name} holds {dataset.dtype}, not plain numbers or text. "
            "Save it as a matrix of real numbers."
        )
    n_bytes = dataset.file.id.get_filesize()
    check_plausible_size(dataset.shape, n_bytes)
    if dataset.size and not dataset.id.get_storage_size():
        raise ValueError(f"{dataset.name} was created, but never filled. Write it again.")
    _check_filters(dataset)
    if is_text:
        check_plausible_size((*dataset.shape, dataset.dtype.itemsize), n_bytes)
        return Rows.of(np.array(dataset.asstr("utf-8")[()], str))

    def fetch(rows: slice) -> NDArray[Any]:
        with translate_h5py_errors():
            return np.asarray(dataset[rows if dataset.ndim else ()])

    return Rows(dataset.shape, dataset.dtype, fetch)


def _check_filters(dataset: Any) -> None:
    properties, h5z = dataset.id.get_create_plist(), require("h5py").h5z
    for index in range(properties.get_nfilters()):
        if not h5z.filter_avail(number := properties.get_filter(index)[0]):
            raise ValueError(
                f"{dataset.name} is compressed with filter {number}, which h5py lacks. Save it "
                "with gzip, or set HDF5_PLUGIN_PATH to the folder of the filter's plugin."
            )


def _rows_with_chunk_warning(dataset: Any) -> Rows:
    """Warn of unwritten chunks. They are no error, since a sparse matrix may omit them."""
    rows = dataset_rows(dataset)
    if dataset.chunks:
        needed = math.prod(
            -(-n // step) for n, step in zip(rows.shape, dataset.chunks, strict=True)
        )
        if missing := needed - dataset.id.get_num_chunks():
            warnings.warn(
                f"In {dataset.file.filename}, {missing:,} of the {needed:,} chunks of "
                f"{dataset.name} were never written, and read as {dataset.fillvalue}.",
                stacklevel=2,
            )
    return rows


@contextmanager
def open_rows(file: Path, key: str | None) -> Iterator[Rows]:
    if is_matlab(file):
        raise ValueError("it is a MATLAB file, whose arrays lie transposed. Rename it to .mat.")
    dataset_type = require("h5py").Dataset
    entries = {}

    def add_entry(name: str, node: Any) -> None:
        if isinstance(node, dataset_type) and node.shape is not None:
            entries[str(name)] = Entry(node.shape, partial(_rows_with_chunk_warning, node))

    with open_file(file) as root:
        with translate_h5py_errors():
            # This follows no soft or external link.
            root.visititems(add_entry)
            rows = open_entry(file, key and key.lstrip("/"), entries)
        yield rows
