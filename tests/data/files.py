"""Helpers for the tests of the file readers."""

import io
import struct

import numpy as np
import pytest

from halfhash.data import read

ROWS = np.random.default_rng(0).integers(0, 256, (43, 128))
VECS = {".fvecs": "f", ".bvecs": "B", ".ivecs": "i"}


def vecs(rows, suffix):
    return b"".join(struct.pack(f"<i{len(r)}{VECS[suffix]}", len(r), *r) for r in rows)


def npy(array):
    stream = io.BytesIO()
    np.save(stream, array)
    return stream.getvalue()


def refusal(path, content=None, key=None):
    """Return the error message from reading a bad file. It must name the file."""
    if content is not None:
        path.write_bytes(content)
    with pytest.raises(ValueError, match=path.name) as caught:
        read(path, key)
    return str(caught.value).replace(str(path), "FILE")


def same(found, expected):
    np.testing.assert_array_equal(found, expected, strict=True)


def lowe(rows):
    keypoints = (f"1.5 2.25 3 -0.5\n {' '.join(map(str, row))}\n" for row in rows)
    return f"{rows.shape[0]} {rows.shape[1]}\n{''.join(keypoints)}".encode()


def mark_as_matlab(path):
    """For an HDF5 file that was made with a user block of 512 bytes."""
    with path.open("r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\0\2IM")
