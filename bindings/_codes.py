"""Convert and check the packed codes that go to the runtime."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from halfhash.bindings._arrays import as_plain
from halfhash.bindings._integers import INT32_MAX
from halfhash.bindings._native.encoder import Codes

_MAX_CODE_BYTES = 1 << 18


def as_codes(values: ArrayLike | None) -> Codes:
    is_ready = type(values) is np.ndarray and values.dtype == np.uint8
    codes: Any = values if is_ready else _as_array(() if values is None else as_plain(values))
    if codes.ndim in (1, 2) and not len(codes):
        return np.empty((0, 1), np.uint8)
    if codes.dtype == np.int8:
        # sentence-transformers stores each packed byte minus 128.
        codes = codes.view(np.uint8) ^ np.uint8(128)
    if isinstance(values, list | tuple) and codes.dtype.kind == "i":
        narrowed = codes.astype(np.uint8)
        codes = narrowed if np.array_equal(narrowed, codes) else codes
    if codes.dtype != np.uint8:
        if codes.dtype == object and hasattr(values, "codes"):
            raise TypeError(f"Expected codes, not {type(values).__name__}. Pass its .codes.")
        are_bits = codes.dtype.kind in "biuf" and np.isin(codes[..., None][:64], (0, 1)).all()
        remedy = (
            'Pack 0/1 columns with numpy.packbits(bits, 1, bitorder="little").'
            if are_bits
            else "Get them from Model.encode, or if each value is a byte, convert them with astype."
        )
        raise TypeError(
            f"Codes are packed bytes (uint8, int8 or bytes), and these are {codes.dtype}. {remedy}"
        )
    if codes.ndim not in (1, 2) or not 1 <= codes.shape[-1] <= _MAX_CODE_BYTES:
        raise ValueError(
            f"The codes have shape {codes.shape}. Give one code a row, of 1 to "
            f"{_MAX_CODE_BYTES:,} bytes."
        )
    if len(codes) > INT32_MAX:
        raise ValueError(f"A search takes up to {INT32_MAX:,} codes a side. Split them.")
    return np.ascontiguousarray(codes if codes.ndim == 2 else codes[None])


def _as_array(values: Any) -> NDArray[Any]:
    """A byte string is one code, whether alone, in a list or in a column."""
    if isinstance(values, bytes):
        return np.frombuffer(values, np.uint8)
    first = values
    while isinstance(first, list | tuple) and first:
        first = first[0]
    # NumPy's own strings would hide unequal lengths, by padding with zeros.
    array = np.asarray(values, object if isinstance(first, bytes) else None)
    # A database cursor gives each code in a tuple of one.
    column = array[:, 0] if array.shape[1:] == (1,) else array
    if column.ndim != 1 or not len(column) or column.dtype.kind not in "OS":
        return array
    if column.dtype.kind == "S":
        return np.ascontiguousarray(column).view(np.uint8).reshape(len(column), -1)
    if not any(isinstance(code, bytes) for code in column):
        return array
    for number, code in enumerate(column):
        if not isinstance(code, bytes) or len(code) != len(column[0]):
            found = f"has {len(code):,} bytes" if isinstance(code, bytes) else f"is {code!r:.40}"
            raise ValueError(
                f"Code {number:,} (counting from 0) {found}. Give byte strings of one length."
            )
    return np.frombuffer(b"".join(column), np.uint8).reshape(len(column), len(column[0]))
