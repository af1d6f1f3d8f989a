"""HDF5, as FLANN, ann-benchmarks, hloc and h5py write it. A key is a dataset's path."""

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
from halfhash.data._formats import hloc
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


def dataset_rows(dataset: Any, *, transposed: bool = False) -> Rows:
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
        text = np.array(dataset.asstr("utf-8")[()], str)
        return Rows.of(text.T if transposed else text)

    def fetch(rows: slice) -> NDArray[Any]:
        with translate_h5py_errors():
            if transposed:
                return np.asarray(dataset[..., rows]).T
            return np.asarray(dataset[rows if dataset.ndim else ()])

    rows = Rows(dataset.shape[::-1] if transposed else dataset.shape, dataset.dtype, fetch)
    if dataset.size and dataset.chunks and dataset.id.get_create_plist().get_nfilters():
        # Chunks side by side that outgrow the cache would be decompressed again for every slice.
        height = dataset.chunks[-1 if transposed else 0]
        if 2 * height * math.prod(rows.shape[1:]) * rows.dtype.itemsize > _CHUNK_CACHE_BYTES:
            return rows.in_bands(height)
    return rows


def _check_filters(dataset: Any) -> None:
    properties, h5z = dataset.id.get_create_plist(), require("h5py").h5z
    for index in range(properties.get_nfilters()):
        if not h5z.filter_avail(number := properties.get_filter(index)[0]):
            raise ValueError(
                f"{dataset.name} is compressed with filter {number}, which h5py lacks. Save it "
                "with gzip, or set HDF5_PLUGIN_PATH to the folder of the filter's plugin."
            )


def _rows_with_chunk_warning(dataset: Any, transposed: bool) -> Rows:
    """Warn of unwritten chunks. They are no error, since a sparse matrix may omit them."""
    rows = dataset_rows(dataset, transposed=transposed)
    if dataset.chunks:
        needed = math.prod(
            -(-n // step) for n, step in zip(dataset.shape, dataset.chunks, strict=True)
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
    datasets = {}

    def add_dataset(name: str, node: Any) -> None:
        if isinstance(node, dataset_type) and node.shape is not None:
            datasets[str(name)] = node

    with open_file(file) as root:
        with translate_h5py_errors():
            # This follows no soft or external link.
            root.visititems(add_dataset)
            rows = _choose(file, key and key.lstrip("/"), datasets)
        yield rows


def _choose(file: Path, key: str | None, datasets: dict[str, Any]) -> Rows:
    images = {name: _entry(datasets[name], True) for name in hloc.descriptors_of(datasets)}
    if images and key is None:
        return open_entry(file, key, {"": hloc.joined(images)})
    if f"{key}/descriptors" in images:
        key = f"{key}/descriptors"
    return open_entry(file, key, {name: _entry(d, False) for name, d in datasets.items()} | images)


def _entry(dataset: Any, transposed: bool) -> Entry:
    shape = dataset.shape[::-1] if transposed else dataset.shape
    return Entry(shape, partial(_rows_with_chunk_warning, dataset, transposed))
