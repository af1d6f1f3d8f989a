"""Read an array from a file, choosing the reader by the file's extension."""

import errno
import os
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from halfhash._files import StrPath
from halfhash.data._formats import (
    big_ann,
    colmap,
    hdf5,
    hex_lines,
    image,
    keypoint_text,
    matlab,
    npy,
    opencv,
    vecs,
)
from halfhash.data._formats.arrays import Rows, split_key
from halfhash.data._formats.errors import errors_with_filename
from halfhash.data._formats.table import reader as table
from halfhash.data._formats.table.sources import TABLE_SUFFIXES
from halfhash.data._formats.table.text import suffix_of

# These formats stay open while their rows are read.
_OPENERS: dict[str, Callable[[Path, str | None], AbstractContextManager[Rows]]] = {
    ".mat": matlab.open_rows,
    ".h5": hdf5.open_rows,
    ".hdf5": hdf5.open_rows,
}


def _read_whole(file: Path, key: str | None) -> NDArray[Any]:
    with _OPENERS[file.suffix.lower()](file, key) as rows:
        return rows[:]


# Images are not listed, since they hold no array: their descriptors are computed.
# A reader raises ValueError with the cause and the remedy. `read` adds the file's name.
READERS: dict[str, Callable[[Path, str | None], NDArray[Any]]] = {
    ".npy": npy.read_npy,
    ".npz": npy.read_npz,
    ".fvecs": vecs.read,
    ".bvecs": vecs.read,
    ".ivecs": vecs.read,
    **dict.fromkeys(big_ann.TYPES, big_ann.read),
    ".hex": hex_lines.read,
    **dict.fromkeys(TABLE_SUFFIXES, table.read),
    **dict.fromkeys(_OPENERS, _read_whole),
    **dict.fromkeys(colmap.COLMAP_SUFFIXES, colmap.read),
    **dict.fromkeys(keypoint_text.SUFFIXES, keypoint_text.read),
    **dict.fromkeys((*opencv.SUFFIXES, ".gz"), opencv.read),
}


def read(path: StrPath, key: str | None = None) -> NDArray[Any]:
    """Read an array of features or labels, in the shape and type that the file gives it.

    The extension names the format: NumPy, vecs, CSV, MATLAB, HDF5, a COLMAP database, keypoints,
    OpenCV's FileStorage, or an image, which gives its SIFT descriptors. Where a file holds
    several arrays, name one with `key`, or write the path as "FILE:KEY". Nothing is ever
    unpickled. The .npy and vecs files are memory-mapped, so the result is read-only and may be
    larger than memory.

    Example:
        X = halfhash.data.read("siftsmall_base.fvecs")
        y = halfhash.data.read("cifar.npz:y_train")
    """
    file, key = _locate(path, key)
    with errors_with_filename(file):
        return _reader_of(file)(file, key)


@contextmanager
def open_rows(path: StrPath, key: str | None = None) -> Iterator[Rows]:
    """Open the array that `read` would return, to read it in slices of rows.

    For .npy, vecs, HDF5 and dense MATLAB v7.3 arrays, only the requested rows are loaded.
    """
    file, key = _locate(path, key)
    with ExitStack() as stack:
        with errors_with_filename(file):
            reader = _reader_of(file)
            opener = _OPENERS.get(file.suffix.lower())
            rows = stack.enter_context(opener(file, key)) if opener else Rows.of(reader(file, key))

        def fetch(part: slice) -> NDArray[Any]:
            with errors_with_filename(file):
                return rows[part]

        yield Rows(rows.shape, rows.dtype, fetch)


def _locate(path: StrPath, key: str | None) -> tuple[Path, str | None]:
    file, key = split_key(path) if key is None else (Path(path), key)
    if not file.exists():
        raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), str(file))
    return file, key


def _reader_of(file: Path) -> Callable[[Path, str | None], NDArray[Any]]:
    readers = READERS | dict.fromkeys(image.PHOTO_SUFFIXES, image.read)
    if not file.is_file():
        raise ValueError(f"it is a {'folder' if file.is_dir() else 'stream'}. Name a file.")
    if file.suffix.lower() not in readers:
        raise ValueError(f"its extension is not one of {', '.join(readers)}. Convert it to one.")
    if not file.stat().st_size:
        raise ValueError("it is empty. Write or copy it again.")
    if keypoint_text.holds_keypoints(file):
        return keypoint_text.read
    if suffix_of(file) in (*TABLE_SUFFIXES, ".hex"):
        return readers[suffix_of(file)]
    return readers[file.suffix.lower()]
