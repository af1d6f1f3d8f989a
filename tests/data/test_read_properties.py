"""The parsers and header checks written here, against literal ones, on valid and mutated files."""

import io
import struct

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from scipy.io import savemat
from scipy.sparse import csc_matrix

from halfhash.data import read
from tests.data.files import VECS, lowe, npy, same, vecs

MATRICES = arrays("u1", array_shapes(min_dims=2, max_dims=2, max_side=9))
SUFFIXES = st.sampled_from(list(VECS))
# An edit is a position, a number of bytes to delete, and the bytes to insert.
EDITS = st.lists(
    st.tuples(st.integers(0, 9999), st.integers(0, 4), st.binary(max_size=4)), max_size=3
)
OVERWRITES = st.lists(st.tuples(st.integers(0, 9999), st.integers(0, 255)), max_size=3)


def edited(content, edits):
    for place, n_dropped, added in edits:
        place %= len(content) + 1
        content = content[:place] + added + content[place + n_dropped :]
    return content


def overwritten(content, overwrites, start=0):
    content = bytearray(content)
    for place, value in overwrites:
        content[start + place % (len(content) - start)] = value
    return bytes(content)


def outcome(path, content, key=None):
    """The array, or None after a refusal that names the file. Any other error fails the test."""
    path.write_bytes(content)
    try:
        return read(path, key)
    except ValueError as error:
        message = str(error)
    assert message.startswith(f"Cannot read {path}: ")
    assert "fits in memory" not in message
    return None


@given(MATRICES, SUFFIXES)
def test_vecs_round_trip(tmp_path, rows, suffix):
    same(outcome(tmp_path / f"a{suffix}", vecs(rows, suffix)), rows.astype(VECS[suffix]))


@given(MATRICES, SUFFIXES, EDITS, OVERWRITES)
def test_vecs_that_are_accepted_account_for_every_byte(tmp_path, rows, suffix, edits, overwrites):
    content = edited(overwritten(vecs(rows, suffix), overwrites), edits)
    found = outcome(tmp_path / f"a{suffix}", content)
    if found is not None:
        assert b"".join(struct.pack("<i", len(row)) + row.tobytes() for row in found) == content


@given(MATRICES, st.sampled_from([b" ", b"\t", b"\r\n", b"  "]), st.booleans())
def test_lowes_keys_round_trip_with_any_spacing(tmp_path, rows, space, has_bom):
    content = b"\xef\xbb\xbf" * has_bom + lowe(rows).replace(b" ", space)
    same(outcome(tmp_path / "a.key", content), rows)


@given(MATRICES, EDITS)
def test_lowes_keys_that_are_accepted_say_what_was_read(tmp_path, rows, edits):
    content = edited(lowe(rows), edits)
    found = outcome(tmp_path / "a.key", content)
    if found is not None:
        n_rows, length, *numbers = map(float, content.removeprefix(b"\xef\xbb\xbf").split())
        skip = 4
        if len(numbers) != n_rows * (length + 4):  # The edits made it a file of Oxford's.
            length, n_rows, skip = n_rows, length, 5
        assert found.shape == (n_rows, length)
        assert list(found.flat) == [x for i, x in enumerate(numbers) if i % (length + skip) >= skip]


@given(MATRICES, EDITS, OVERWRITES)
def test_an_npy_that_is_accepted_is_what_numpy_reads(tmp_path, rows, edits, overwrites):
    content = edited(overwritten(npy(rows), overwrites), edits)
    found = outcome(tmp_path / "a.npy", content)
    if found is not None or content == npy(rows):
        same(found, np.load(io.BytesIO(content)))


@given(MATRICES, st.sampled_from(["s/dense", "s/sparse", "s/cells/1"]), st.booleans(), OVERWRITES)
def test_a_matlab_file_is_read_or_refused_and_never_crashes(tmp_path, rows, key, packs, overwrites):
    cells = np.array([None, "label"])
    cells[0] = rows
    stream = io.BytesIO()
    fields = {"dense": rows, "sparse": csc_matrix(rows, dtype=float), "cells": cells}
    savemat(stream, {"s": fields}, do_compression=packs)
    found = outcome(tmp_path / "a.mat", overwritten(stream.getvalue(), overwrites, 124), key)
    # Only a compressed file has a checksum.
    if not overwrites or (packs and found is not None):
        np.testing.assert_array_equal(found, rows)
