"""Codes as text: one to a line, two hexadecimal digits a byte, in stored order."""

import io
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from halfhash.data._formats.arrays import check_no_key
from halfhash.data._formats.table.text import read_text


def to_lines(codes: NDArray[np.uint8]) -> bytes:
    return (codes.tobytes().hex("\n", codes.shape[1]) + "\n").encode()


def read(file: Path, key: str | None) -> NDArray[np.uint8]:
    check_no_key(key)
    content, width = bytearray(), 0
    with io.StringIO(read_text(file)) as lines:
        for number, line in enumerate(lines, 1):
            try:
                code = bytes.fromhex(line)
            except ValueError:
                raise ValueError(
                    f"line {number:,} is {line.strip()[:40]!r}. "
                    "Each line must be one code, as two hexadecimal digits a byte."
                ) from None
            width = width or len(code)
            if len(code) not in (0, width):
                raise ValueError(
                    f"line {number:,} has {2 * len(code):,} digits, and those before it have "
                    f"{2 * width:,}. Every code must have the same length."
                )
            content += code
    if not width:
        raise ValueError("it holds no codes. Write or copy it again.")
    return np.frombuffer(content, np.uint8).reshape(-1, width)
