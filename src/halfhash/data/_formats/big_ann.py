"""big-ann-benchmarks' .fbin, .u8bin and .i8bin: rows and columns as uint32, then the values."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from halfhash.data._formats.arrays import check_no_key
from halfhash.data._formats.errors import format_shape

TYPES: dict[str, np.dtype[Any]] = {
    ".fbin": np.dtype("<f4"),
    ".u8bin": np.dtype("u1"),
    ".i8bin": np.dtype("i1"),
}
_HEADER_BYTES = 8


def read(file: Path, key: str | None) -> NDArray[Any]:
    check_no_key(key)
    dtype = TYPES[file.suffix.lower()]
    content = np.asarray(np.memmap(file, np.uint8, "r"))
    if len(content) < _HEADER_BYTES:
        raise ValueError("it is cut short in its header. Write or copy it again.")
    n_rows, n_columns = shape = content[:_HEADER_BYTES].view("<u4").tolist()
    needed, present = n_rows * n_columns * dtype.itemsize, len(content) - _HEADER_BYTES
    if needed != present or not n_columns:
        raise ValueError(
            f"its header gives {format_shape(shape)} values of {dtype}, which take {needed:,} "
            f"bytes, and it has {present:,}. Check its extension. If it is the start of a larger "
            "file, write its own count of rows into its first four bytes."
        )
    return content[_HEADER_BYTES:].view(dtype).reshape(shape)
