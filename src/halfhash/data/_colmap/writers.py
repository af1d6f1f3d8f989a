"""Write matches as a COLMAP database or as a match list. Each writer yields a function of pairs."""

import os
import sqlite3
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path

import numpy as np

from halfhash._files import replacing
from halfhash.data._colmap.pairs import Pair
from halfhash.data._colmap.photos import Camera, Photo
from halfhash.data._formats.colmap import MATCH_TABLES, PAIR_BASE, Database, pending_logs

WritePair = Callable[[Pair], None]

_SIMPLE_RADIAL = 2
_MATRIX = "rows INTEGER NOT NULL, cols INTEGER NOT NULL, data BLOB"
# COLMAP adds the other tables on opening, and gives each image a frame if there are no rigs.
# Version 3.8 reads the columns of the pose prior, which later ones ignore.
_SCHEMA = f"""
    CREATE TABLE cameras (
        camera_id INTEGER PRIMARY KEY AUTOINCREMENT NOT NULL, model INTEGER NOT NULL,
        width INTEGER NOT NULL, height INTEGER NOT NULL, params BLOB,
        prior_focal_length INTEGER NOT NULL);
    CREATE TABLE images (
        image_id INTEGER PRIMARY KEY AUTOINCREMENT NOT NULL, name TEXT NOT NULL UNIQUE,
        camera_id INTEGER NOT NULL REFERENCES cameras, prior_qw REAL, prior_qx REAL, prior_qy REAL,
        prior_qz REAL, prior_tx REAL, prior_ty REAL, prior_tz REAL);
    CREATE TABLE keypoints (
        image_id INTEGER PRIMARY KEY NOT NULL REFERENCES images ON DELETE CASCADE, {_MATRIX});
"""
_MATCHES = f"CREATE TABLE IF NOT EXISTS matches (pair_id INTEGER PRIMARY KEY NOT NULL, {_MATRIX})"


def check_database_output(path: Path) -> None:
    if path.exists() and not path.is_file():
        raise ValueError(f"{path} is a pipe or a device, and a database needs a file. Name one.")
    # SQLite would replay the old database's log into the new one.
    if logs := pending_logs(path.resolve()):
        raise ValueError(
            f"{logs[0]} shows that a database of that name is open, or was not closed. "
            "Give the output another name."
        )


@contextmanager
def database_of_photos(path: Path, photos: Mapping[str, Photo]) -> Iterator[WritePair]:
    """The photos, by name, get ids from 1."""
    with _new_database(path) as database:
        database.executescript(f"{_SCHEMA}{_MATCHES}")
        cameras: dict[Camera, int] = {}
        for image, (name, photo) in enumerate(photos.items(), 1):
            if photo.camera not in cameras:
                cameras[photo.camera] = len(cameras) + 1
                _insert_camera(database, len(cameras), photo.camera)
            # COLMAP finds the file by these bytes, which need not be UTF-8.
            database.execute(
                "INSERT INTO images (image_id, name, camera_id) VALUES (?, CAST(? AS TEXT), ?)",
                (image, os.fsencode(name), cameras[photo.camera]),
            )
            points = photo.points().astype("<f4")
            row = image, len(points), points.tobytes()
            database.execute("INSERT INTO keypoints VALUES (?, ?, 2, ?)", row)
        yield partial(_insert_matches, database)


@contextmanager
def database_copy(path: Path, source: Database) -> Iterator[WritePair]:
    """A copy keeps the source's schema, rigs and priors, and loses only its matches."""
    with _new_database(path) as database:
        source.copy_to(database)
        # The source's journal mode came with it.
        database.execute("PRAGMA journal_mode = OFF")
        for table in source.tables.intersection(MATCH_TABLES):
            database.execute(f"DELETE FROM {table}")
        database.execute(_MATCHES)
        yield partial(_insert_matches, database)


@contextmanager
def match_list(path: Path, names: Mapping[int, bytes]) -> Iterator[WritePair]:
    """The text that `colmap matches_importer --match_type raw` reads."""
    for name in names.values():
        if name.split() != [name]:
            raise ValueError(
                f"the image {name.decode(errors='replace')!r} has white space in its name, which "
                "COLMAP cannot read from a match list. Give the output the extension .db."
            )
    with replacing(path) as file:

        def write(pair: Pair) -> None:
            if len(pair.matches):
                lines = b"%d %d\n" * len(pair.matches) % tuple(pair.matches.ravel().tolist())
                file.write(b"%b %b\n%b\n" % (names[pair.first], names[pair.second], lines))

        yield write


@contextmanager
def _new_database(path: Path) -> Iterator[sqlite3.Connection]:
    try:
        with replacing(path) as file, closing(sqlite3.connect(file.name)) as database:
            # The file is temporary until it is whole, so a journal would protect nothing.
            database.executescript("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF")
            yield database
            database.commit()
    except sqlite3.Error as error:
        raise OSError(f"Cannot write {path}: {error}. Check that its disk has room.") from None


def _insert_camera(database: sqlite3.Connection, camera_id: int, camera: Camera) -> None:
    size = camera.width, camera.height
    parameters = np.array([camera.focal_length, size[0] / 2, size[1] / 2, 0], "<f8")
    row = camera_id, _SIMPLE_RADIAL, *size, parameters.tobytes(), camera.is_focal_known
    database.execute("INSERT INTO cameras VALUES (?, ?, ?, ?, ?, ?)", row)


def _insert_matches(database: sqlite3.Connection, pair: Pair) -> None:
    """A pair with no matches gets a row too, or COLMAP's matcher would match it again."""
    content = pair.matches.astype("<u4").tobytes()
    row = pair.first * PAIR_BASE + pair.second, len(pair.matches), content
    database.execute("INSERT INTO matches (pair_id, rows, cols, data) VALUES (?, ?, 2, ?)", row)
