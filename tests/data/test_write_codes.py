import tracemalloc

import h5py
import numpy as np
import pandas as pd
import pytest

from halfhash.data import read, write_codes
from tests.support import oracle
from tests.support.models import half_model, random_rows

MODEL, X = half_model(24, 20), random_rows(np.uint8, 300, 24)
CODES = oracle.encode(MODEL._spec, X)
LINES = ["".join(f"{byte:02x}" for byte in code) for code in CODES]


@pytest.fixture(autouse=True)
def small_blocks(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("halfhash.data._codes._BLOCK_BYTES", 5_000)


@pytest.mark.parametrize("name", ["c.hex", "c.HEX"])
def test_hex_lines_hold_the_bytes_in_stored_order(tmp_path, name):
    assert write_codes(MODEL, X, name) == 300
    assert (tmp_path / name).read_bytes().decode().split("\n") == [*LINES, ""]


def test_hex_lines_are_neither_written_nor_read_as_a_table(tmp_path):
    with pytest.raises(ValueError, match=r"written as \.npy, \.bvecs, \.hex\."):
        write_codes(MODEL, X, "c.txt")
    for lines in (LINES, ["0012", "1e10", "4321"], ["ab", "12", "34"]):
        (tmp_path / "c.txt").write_text("\n".join(lines))
        with pytest.raises(ValueError, match=r"rename it to \.hex.*c\.txt:1"):
            read("c.txt")


@pytest.mark.parametrize(
    ("labels", "key"), [([10, 23], None), (["c0", "c1"], None), (["1a", "2b"], "1")]
)
def test_labels_that_happen_to_be_hex_are_read(tmp_path, labels, key):
    (tmp_path / "y.txt").write_text("\n".join(map(str, labels)))
    assert read("y.txt", key).tolist() == labels


def test_bvecs_rows_begin_with_their_length(tmp_path):
    write_codes(MODEL, X, "c.bvecs")
    assert (tmp_path / "c.bvecs").read_bytes() == b"".join(b"\3\0\0\0" + bytes(c) for c in CODES)


@pytest.mark.parametrize("name", ["c.npy", "c.bvecs", "c.hex"])
@pytest.mark.parametrize("n_bits", [1, 16, 64, 257])
def test_codes_read_back(name, n_bits):
    model = half_model(24, n_bits)
    write_codes(model, X, name)
    np.testing.assert_array_equal(read(name), oracle.encode(model._spec, X), strict=True)


@pytest.mark.parametrize(
    ("rows", "n"), [(X.tolist(), 300), (pd.DataFrame(X), 300), (X[0], 1), (X[:0], 0), ([], 0)]
)
def test_it_takes_what_encode_takes(rows, n):
    assert write_codes(MODEL, rows, "c.npy") == n
    np.testing.assert_array_equal(np.load("c.npy"), CODES[:n])


@pytest.mark.parametrize("opened", [str, read, lambda name: np.load(name, mmap_mode="r")[5:]])
def test_the_features_own_file_is_refused(opened):
    np.save("X.npy", X)
    with pytest.raises(ValueError, match="also an input"):
        write_codes(MODEL, opened("X.npy"), "X.npy")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_hex_lines_read_as_an_editor_saves_them(tmp_path, encoding):
    (tmp_path / "c.hex").write_text("\n\n".join(LINES).upper(), encoding, newline="\r\n")
    np.testing.assert_array_equal(read("c.hex"), CODES)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("00ff\n0f\n", "line 2 has 2 digits"),
        ("00\n\n0g\n", "line 3 is '0g'"),
        ("abc\n", "line 1"),
        (":00000001FF\n", "line 1"),
        ("\n", "no codes"),
    ],
)
def test_bad_hex_lines_are_named(tmp_path, text, message):
    (tmp_path / "c.hex").write_text(text)
    with pytest.raises(ValueError, match=message):
        read("c.hex")


def save(name, rows):
    if name.endswith(".h5"):
        with h5py.File(name, "w") as file:
            file["train"] = rows
    elif name.endswith(".fvecs"):
        np.insert(rows.astype("<f4").view("<i4"), 0, rows.shape[1], axis=1).tofile(name)
    else:
        np.save(name, np.asfortranarray(rows, np.float64) if "fortran" in name else rows)


@pytest.mark.parametrize("name", ["X.npy", "fortran.npy", "X.fvecs", "X.h5"])
def test_memory_does_not_grow_with_the_rows(monkeypatch, name):
    monkeypatch.setattr("halfhash.data._codes._BLOCK_BYTES", 200_000)
    peaks = []
    for repeats in (250, 1_000):
        save(name, np.tile(X, (repeats, 1)))
        tracemalloc.start()
        try:
            write_codes(MODEL, name, "c.npy")
            peaks.append(tracemalloc.get_traced_memory()[1])
        finally:
            tracemalloc.stop()
        np.testing.assert_array_equal(np.load("c.npy"), np.tile(CODES, (repeats, 1)))
    # The added codes alone take 675,000 bytes.
    assert peaks[1] < peaks[0] + 200_000
