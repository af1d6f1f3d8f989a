"""Validate a v5 file's structure, since SciPy trusts its types and sizes and can crash on them.

After 128 bytes of header, the file is a sequence of elements: a type, a size, then that many bytes.
"""

import math
import struct
import zlib
from collections.abc import Iterator
from pathlib import Path

import numpy as np

_HEADER_BYTES = 128
_MATRIX, _COMPRESSED = 14, 15
_PLAIN_TYPES = {1, 2, 3, 4, 5, 6, 7, 9, 12, 13, 16, 17, 18}
_SPARSE_CLASS, _OPAQUE_CLASS = 5, 17
_PLAIN_CLASSES = range(4, 16)
_COMPLEX_FLAG = 0x800
_V4_HEADER_BYTES = 20
# By the tens of a v4 matrix's type: double, single, int32, int16, uint16 and uint8.
_V4_VALUE_BYTES = {0: 8, 1: 4, 2: 4, 3: 2, 4: 2, 5: 1}


def check_structure(file: Path) -> bool:
    """Raise if the file is malformed. Otherwise return whether it holds complex numbers."""
    content = np.memmap(file, np.uint8, "r").data
    # A later version starts with text, and v4 with a number below 5,000.
    if 0 in bytes(content[:4]):
        return _check_v4(content)
    order = {b"IM": "<", b"MI": ">"}.get(bytes(content[_HEADER_BYTES - 2 : _HEADER_BYTES]))
    if order is None:
        raise ValueError("it has no MATLAB header")
    has_complex = False
    for kind, body in _elements(content[_HEADER_BYTES:], order):
        is_compressed = kind == _COMPRESSED
        parts = (
            _elements(memoryview(zlib.decompress(body)), order) if is_compressed else [(kind, body)]
        )
        for part in parts:
            has_complex |= _check_element(*part, order)
    return has_complex


def _check_v4(content: memoryview) -> bool:
    """Each matrix is five integers, a name and its values."""
    order = ">" if any(content[2:4]) else "<"
    has_complex = False
    while content:
        kind, rows, columns, is_complex, name_bytes = struct.unpack_from(f"{order}5I", content)
        if kind >= 2000 or kind // 10 % 100 not in _V4_VALUE_BYTES or is_complex > 1:
            raise ValueError("it has no MATLAB header")
        n_values = rows * columns * (1 + is_complex)
        size = _V4_HEADER_BYTES + name_bytes + n_values * _V4_VALUE_BYTES[kind // 10 % 100]
        if size > len(content):
            raise ValueError(f"it is cut short: a part claims {size:,} bytes of {len(content):,}")
        content, has_complex = content[size:], has_complex or bool(is_complex)
    return has_complex


def _elements(content: memoryview, order: str) -> Iterator[tuple[int, memoryview]]:
    while content:
        kind, size = struct.unpack_from(f"{order}II", content)
        if kind >> 16:
            # A small data element packs up to 4 bytes of data into its 8-byte tag.
            yield kind & 0xFFFF, content[4:8][: kind >> 16]
            content = content[8:]
            continue
        if size > len(content) - 8:
            raise ValueError(f"it is cut short: a part claims {size:,} bytes of {len(content):,}")
        yield kind, content[8 : 8 + size]
        content = content[8 + size + (0 if kind == _COMPRESSED else -size % 8) :]


def _check_element(kind: int, body: memoryview, order: str) -> bool:
    if kind not in _PLAIN_TYPES and kind != _MATRIX:
        raise ValueError(f"a part has the unknown type {kind}")
    if kind != _MATRIX or not body:
        return False
    parts = list(_elements(body, order))
    flags, _ = struct.unpack(f"{order}II", parts[0][1])
    array_class = flags & 0xFF
    has_complex = bool(flags & _COMPLEX_FLAG)
    if array_class != _OPAQUE_CLASS:
        shape = np.frombuffer(parts[1][1], f"{order}u4").tolist()
        if len(shape) < 2 or (array_class != _SPARSE_CLASS and math.prod(shape) > len(body)):
            raise ValueError(f"an array claims the shape {tuple(shape)} in {len(body):,} bytes")
    if array_class in _PLAIN_CLASSES:
        # Flags, shape, name and values. A sparse array has two index arrays as well.
        needed = (6 if array_class == _SPARSE_CLASS else 4) + has_complex
        if len(parts) != needed or any(kind == _MATRIX for kind, _ in parts):
            raise ValueError("an array does not have the parts of its class")
    for part in parts:
        has_complex |= _check_element(*part, order)
    return has_complex
