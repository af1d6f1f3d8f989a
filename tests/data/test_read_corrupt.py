"""Every format against empty, truncated and renamed files, and headers that claim huge sizes."""

import gzip
import io
import sqlite3
import struct
import sys
import zipfile
import zlib
from contextlib import closing

import cv2
import h5py
import numpy as np
import pytest
from scipy.io import savemat
from scipy.sparse import csc_matrix

from halfhash.data import read
from tests.data.files import ROWS, lowe, mark_as_matlab, refusal
from tests.support import run

BYTES = ROWS.astype("u1")
NAMES = [
    "v5.mat",
    "v73.mat",
    "a.h5",
    "a.db",
    "a.key",
    "a.yml",
    "a.xml",
    "a.json",
    "a.yml.gz",
    "a.png",
    "a.jpg",
]
HUGE = 2**31 - 1


def colmap(path, n_rows):
    with closing(sqlite3.connect(path)) as database, database:
        database.execute("CREATE TABLE descriptors (image_id, rows, cols, data)")
        database.execute("INSERT INTO descriptors VALUES (1, ?, 128, ?)", (n_rows, BYTES.tobytes()))


@pytest.fixture(scope="module")
def valid(tmp_path_factory):
    folder = tmp_path_factory.mktemp("valid")
    savemat(folder / "v5.mat", {"X": BYTES})
    for name, block in (("v73.mat", 512), ("a.h5", 0)):
        with h5py.File(folder / name, "w", userblock_size=block) as file:
            file["X"] = BYTES
    mark_as_matlab(folder / "v73.mat")
    colmap(folder / "a.db", len(BYTES))
    (folder / "a.key").write_bytes(lowe(BYTES))
    for name in ("a.yml", "a.xml", "a.json", "a.yml.gz"):
        storage = cv2.FileStorage(str(folder / name), cv2.FILE_STORAGE_WRITE)
        storage.write("X", BYTES)
        storage.release()
    for name in ("a.png", "a.jpg"):
        cv2.imwrite(str(folder / name), BYTES)
    assert all(read(folder / name).ndim == 2 for name in NAMES)
    return {name: (folder / name).read_bytes() for name in NAMES}


@pytest.mark.parametrize("name", NAMES)
def test_an_empty_or_cut_file_is_refused(tmp_path, valid, name):
    assert "empty" in refusal(tmp_path / name, b"")
    for size in range(1, len(valid[name]) - 40, len(valid[name]) // 23):
        refusal(tmp_path / name, valid[name][:size])


@pytest.mark.parametrize("suffix", [".mat", ".h5", ".db", ".key", ".yml", ".yml.gz", ".png"])
def test_a_renamed_file_is_refused(tmp_path, valid, suffix):
    alike = {".yml": (".yml", ".xml", ".json"), ".png": (".png", ".jpg")}.get(suffix, suffix)
    others = [content for name, content in valid.items() if not name.endswith(alike)]
    for content in (*others, b"1,2\n3,4\n", b"<html><body>Not found</body></html>"):
        message = refusal(tmp_path / f"renamed{suffix}", content)
        assert " is not " in message or "Rename it to .mat" in message


@pytest.mark.parametrize(
    ("name", "module", "extra"),
    [
        ("a.h5", "h5py", "hdf5"),
        ("v73.mat", "h5py", "hdf5"),
        ("a.yml", "cv2", "vision"),
        ("a.png", "cv2", "vision"),
    ],
)
def test_a_missing_extra_is_named(tmp_path, monkeypatch, valid, name, module, extra):
    (tmp_path / name).write_bytes(valid[name])
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(ImportError, match=f"'{extra}' extra"):
        read(tmp_path / name)


def oversized_matlab(value):
    stream = io.BytesIO()
    savemat(stream, {"X": value})
    before, _, after = stream.getvalue().partition(struct.pack("<2i", 7, 3))
    return before + struct.pack("<2i", HUGE, 3) + after


def write_oversized_headers(folder, valid):
    header = io.BytesIO()
    fields = {"descr": "<f4", "fortran_order": False, "shape": (HUGE, 128)}
    np.lib.format.write_array_header_1_0(header, fields)
    cells = np.full((7, 3), 1.0, object)
    packed = zlib.compress(oversized_matlab(cells)[128:])
    png = valid["a.png"][12:16] + struct.pack(">2I", 999_999, 999_999) + valid["a.png"][24:29]
    yaml = valid["a.yml"].replace(b"rows: 43", b"rows: %d" % HUGE)
    contents = {
        "a.npy": header.getvalue(),
        "a.fvecs": struct.pack("<i", HUGE) + bytes(64),
        "a.key": b"%d 128\n1 2 3" % HUGE,
        "dense.mat": oversized_matlab(np.ones((7, 3))),
        "sparse.mat": oversized_matlab(csc_matrix(np.ones((7, 3)))),
        "cells.mat": oversized_matlab(cells),
        "packed.mat": valid["v5.mat"][:128] + struct.pack("<2I", 15, len(packed)) + packed,
        "a.yml": yaml,
        "a.yml.gz": gzip.compress(yaml),
        "a.png": valid["a.png"][:12] + png + zlib.crc32(png).to_bytes(4) + valid["a.png"][33:],
    }
    for name, content in contents.items():
        (folder / name).write_bytes(content)
    with zipfile.ZipFile(folder / "a.npz", "w") as archive:
        archive.writestr("X.npy", header.getvalue())
    for name in ("a.h5", "v73.mat"):
        with h5py.File(folder / name, "w", userblock_size=512) as file:
            file.create_dataset("X", (HUGE, 128), "f4", chunks=(1, 128))[0] = 1
    mark_as_matlab(folder / "v73.mat")
    colmap(folder / "a.db", HUGE)


READ_WITH_MEMORY_LIMIT = """
import pathlib, resource, sys
import cv2, h5py, scipy.io
from halfhash.data import read

used = int(pathlib.Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (used + (200 << 20),) * 2)
for path in pathlib.Path(sys.argv[1]).iterdir():
    try:
        read(path)
    except ValueError as error:
        print(error)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="the limit is set from Linux's /proc")
def test_an_oversized_header_is_refused_before_allocation(tmp_path, valid):
    write_oversized_headers(tmp_path, valid)
    messages = run(sys.executable, "-c", READ_WITH_MEMORY_LIMIT, tmp_path).decode()
    for path in tmp_path.iterdir():
        assert f"Cannot read {path}: " in messages
    for sign_of_an_attempt in ("fits in memory", "allocate", "()"):
        assert sign_of_an_attempt not in messages.replace(str(tmp_path), "")
