"""NumPy's .npy, which is a header and one array, and .npz, which is a zip archive of those."""

import math
import zipfile
import zlib
from dataclasses import dataclass
from pathlib import Path
from tokenize import TokenError
from typing import IO, Any

import numpy as np
from numpy.lib import format as npy
from numpy.typing import NDArray

from halfhash.data._formats.arrays import check_no_key, choose_key
from halfhash.data._formats.errors import translate_errors


@dataclass(frozen=True)
class _Header:
    shape: tuple[int, ...]
    dtype: np.dtype[Any]
    data_start: int

    def check(self, file_size: int) -> None:
        """Reject a pickle, or a shape that disagrees with the file's size, before reading data."""
        if self.dtype.hasobject:
            raise ValueError(
                "the array holds pickled Python objects, which could run code when loaded. "
                "Save it again after .astype(float), or .astype(str) for labels."
            )
        needed = math.prod(self.shape) * self.dtype.itemsize
        present = file_size - self.data_start
        sizes = f"{self.dtype} of shape {self.shape} takes {needed:,} bytes, and it has {present:,}"
        if present < needed:
            raise ValueError(f"it is cut short: {sizes}. Write or copy it again.")
        if present > needed:
            raise ValueError(
                f"more follows its array: {sizes}. If several were saved into it, join them."
            )


def _read_header(stream: IO[bytes]) -> _Header:
    try:
        is_first_version = npy.read_magic(stream) == (1, 0)
        parse = npy.read_array_header_1_0 if is_first_version else npy.read_array_header_2_0
        shape, _, dtype = parse(stream)
    except (ValueError, TypeError, SyntaxError, TokenError):
        raise ValueError("it has no valid .npy header. Write it with numpy.save.") from None
    return _Header(shape, dtype, stream.tell())


def read_npy(file: Path, key: str | None) -> NDArray[Any]:
    check_no_key(key)
    with file.open("rb") as stream:
        _read_header(stream).check(file.stat().st_size)
    return np.asarray(np.load(file, mmap_mode="r", allow_pickle=False))


def read_npz(file: Path, key: str | None) -> NDArray[Any]:
    # zipfile raises RuntimeError for encryption and for unknown compression methods.
    errors = zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError
    with translate_errors("an .npz archive", *errors), zipfile.ZipFile(file) as archive:
        return _read_member(archive, file, key)


def _read_member(archive: zipfile.ZipFile, file: Path, key: str | None) -> NDArray[Any]:
    headers = {}
    for name in archive.namelist():
        if name.endswith(".npy"):
            with archive.open(name) as stream:
                headers[name.removesuffix(".npy")] = _read_header(stream)
    key = choose_key(file, key, {name: header.shape for name, header in headers.items()})
    member = archive.getinfo(f"{key}.npy")
    headers[key].check(member.file_size)
    with archive.open(member) as stream:
        return npy.read_array(stream, allow_pickle=False)
