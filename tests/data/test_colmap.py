import shutil
import sqlite3
from contextlib import closing
from pathlib import PureWindowsPath

import numpy as np
import pytest
from scipy.spatial.distance import cdist

from halfhash.data import read, tracks_from_colmap
from halfhash.data._formats.colmap import _as_uri
from tests.support import shared

# Keypoint k of image i has a descriptor filled with 10 i + k.
TRACKS = {(10, 21, 52), (11, 20)}


def fill(database):
    database.executescript("""
        PRAGMA journal_mode = WAL;
        CREATE TABLE descriptors (image_id INTEGER PRIMARY KEY, rows, cols, data);
        CREATE TABLE two_view_geometries (pair_id INTEGER PRIMARY KEY, rows, cols, data, config);
        INSERT INTO descriptors VALUES (3, 0, 128, NULL);
    """)
    for image in (1, 2, 5, 6):
        blob = np.repeat(10 * image + np.arange(5), 128).astype("u1").tobytes()
        database.execute("INSERT INTO descriptors VALUES (?, 5, 128, ?)", (image, blob))
    for first, second, config, matches in [
        (1, 2, 2, [(0, 1), (1, 0), (3, 3)]),
        (2, 5, 6, [(1, 2), (3, 3)]),
        (1, 5, 3, [(4, 3)]),  # Joins 13 and 14, which are in one image.
        (1, 6, 7, [(2, 2)]),  # A watermark.
        (2, 6, 1, [(2, 1)]),  # Degenerate.
        (5, 6, 3, []),
    ]:
        row = first * (2**31 - 1) + second, len(matches), np.array(matches, "<u4").tobytes(), config
        database.execute("INSERT INTO two_view_geometries VALUES (?, ?, 2, ?, ?)", row)
    database.commit()


def make(path, change=""):
    with closing(sqlite3.connect(path)) as database:
        fill(database)
        database.executescript(change)
    return path


def tracks(path, **options):
    X, y = tracks_from_colmap(path, **options)
    return {tuple(X[y == label, 0]) for label in range(y.max() + 1)}


def contents(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir()}


@pytest.mark.parametrize("name", ["a.db", "what? #1 100%25 é&mode=rw.db"])
@pytest.mark.parametrize("mode", [0o700, 0o500])
def test_consistent_verified_tracks_are_read_without_a_trace(tmp_path, name, mode):
    path = make(tmp_path / name)
    before = contents(tmp_path)
    tmp_path.chmod(mode)
    assert tracks(path) == TRACKS
    assert contents(tmp_path) == before


def test_matches_that_are_still_in_the_log_are_read(tmp_path):
    with closing(sqlite3.connect(tmp_path / "a.db")) as writer:
        fill(writer)
        before = contents(tmp_path)
        assert before["a.db-wal"]
        assert tracks(tmp_path / "a.db") == TRACKS
        assert contents(tmp_path) == before


def test_the_old_name_of_the_verified_matches_is_read(tmp_path):
    path = make(tmp_path / "a.db", "ALTER TABLE two_view_geometries RENAME TO inlier_matches")
    assert tracks(path) == TRACKS


def test_a_windows_share_is_not_given_to_sqlite_as_a_host(tmp_path):
    assert _as_uri(PureWindowsPath(r"C:\a b\c.db")) == "file:///C:/a%20b/c.db"
    assert _as_uri(PureWindowsPath(r"\\nas\scans\c.db")) == "file:////nas/scans/c.db"
    # To Windows this is on a share, and POSIX takes the two slashes for one.
    share = PureWindowsPath(f"/{make(tmp_path / 'a.db')}")
    with closing(sqlite3.connect(f"{_as_uri(share)}?mode=ro", uri=True)) as database:
        assert database.execute("SELECT count(*) FROM descriptors").fetchone() == (5,)


def test_the_row_limit_draws_whole_tracks(tmp_path):
    path = make(tmp_path / "a.db")
    drawn = [tracks(path, max_rows=4, random_state=seed) for seed in range(10)]
    assert all(len(some) == 1 for some in drawn)
    assert set.union(*drawn) == TRACKS


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ("DROP TABLE descriptors", "not a COLMAP database"),
        ("DELETE FROM descriptors", "no descriptors"),
        ("DELETE FROM descriptors WHERE image_id = 5", "keypoints with no descriptor"),
        ("UPDATE descriptors SET cols = 512", "512 bytes"),
        ("UPDATE descriptors SET cols = 64 WHERE image_id = 5", "different kinds"),
        ("ALTER TABLE descriptors ADD type DEFAULT 99", "unknown type 99"),
        ("UPDATE descriptors SET data = NULL", "0 bytes, and need 640"),
        ("UPDATE two_view_geometries SET config = 0", "no verified matches"),
        ("DROP TABLE two_view_geometries", "no verified matches"),
        ("ALTER TABLE descriptors RENAME TO keypoints", "no descriptors"),
        ("UPDATE two_view_geometries SET rows = 9", "need 72"),
    ],
)
def test_a_faulty_database_is_explained(tmp_path, change, message):
    with pytest.raises(ValueError, match=rf"a\.db.*{message}"):
        tracks_from_colmap(make(tmp_path / "a.db", change))


@pytest.mark.parametrize(
    ("extractor", "dtype", "length"),
    [(0, "u1", 128), (-1, "u1", 128), (1, "f4", 128), (3, "f4", 256)],
)
def test_the_type_column_tells_bytes_from_floats(tmp_path, extractor, dtype, length):
    path = make(tmp_path / "a.db", f"ALTER TABLE descriptors ADD type DEFAULT {extractor}")
    rows = np.add.outer([10, 20, 50, 60], range(5))[..., None].repeat(length, 2).astype(dtype)
    with closing(sqlite3.connect(path)) as database, database:
        for image, part in zip((1, 2, 5, 6), rows, strict=True):
            change = "UPDATE descriptors SET cols = ?, data = ? WHERE image_id = ?"
            database.execute(change, (part[0].nbytes, part.tobytes(), image))
    np.testing.assert_array_equal(read(path), np.vstack(rows), strict=True)
    assert tracks(path) == TRACKS


def test_a_missing_database_is_not_created(tmp_path):
    with pytest.raises(FileNotFoundError):
        tracks_from_colmap(tmp_path / "a.db")
    assert not contents(tmp_path)


def test_the_tracks_of_a_real_database_hold_similar_descriptors(tmp_path):
    X, y = tracks_from_colmap(shutil.copy(shared("data/formats/colmap_maupertuis.db"), tmp_path))
    assert set(np.bincount(y)) == {2, 3, 4}
    distances = cdist(X[:500], X) + 1e9 * np.eye(500, len(X))
    assert np.mean(y[distances.argmin(axis=1)] == y[:500]) > 0.9


def test_a_database_cut_inside_its_last_page_is_refused(tmp_path):
    path = make(tmp_path / "cut.db")
    path.write_bytes(path.read_bytes()[:-100])
    with pytest.raises(ValueError, match=r"cut\.db.*cut short"):
        tracks_from_colmap(path)
