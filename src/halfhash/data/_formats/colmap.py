"""COLMAP's SQLite database: https://colmap.github.io/database.html"""

import os
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path, PurePath
from tempfile import TemporaryDirectory
from typing import Any
from urllib.parse import quote

import numpy as np
from numpy.typing import NDArray

from halfhash._progress import task
from halfhash.data._formats.arrays import choose_key
from halfhash.data._formats.errors import translate_errors
from halfhash.data._keypoints import SIFT_FEATURES

COLMAP_SUFFIXES = ".db", ".sqlite", ".sqlite3"

PAIR_BASE = 2_147_483_647
# Early versions of COLMAP call the verified matches inlier_matches.
_VERIFIED_TABLES = "two_view_geometries", "inlier_matches"
MATCH_TABLES = "matches", *_VERIFIED_TABLES

_NO_DESCRIPTORS = "it holds no descriptors. Run colmap feature_extractor, then a matcher."
_PAGES_PER_STEP = 4096
# TwoViewGeometry's UNDEFINED, DEGENERATE and WATERMARK. All other values are real geometry.
_UNVERIFIED = (0, 1, 7)
# FeatureExtractorType. Bytes are SIFT's or UNDEFINED, and floats are ALIKED's or LoMa's.
_SIFT = 0
_DTYPES = dict.fromkeys((-1, _SIFT), "u1") | dict.fromkeys((1, 2, 3, 4), "<f4")


@contextmanager
def open_database(file: Path) -> Iterator["Database"]:
    errors = sqlite3.Error, TypeError, OverflowError, UnicodeError
    with translate_errors("a COLMAP database", *errors), _connect_read_only(file) as connection:
        yield Database(connection)


class Database:
    """Keypoints are numbered consecutively across images. `spans` gives each image's range."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection
        self._query = connection.execute
        listed = self._query("SELECT name FROM sqlite_master WHERE type = 'table'")
        self.tables: set[str] = {name for (name,) in listed}
        if "descriptors" not in self.tables and "keypoints" in self.tables:
            raise ValueError(_NO_DESCRIPTORS)
        # Older databases hold only SIFT, and have no such column.
        columns = [column[1] for column in self._query("PRAGMA table_info(descriptors)")]
        extractor = "type" if "type" in columns else _SIFT
        query = f"SELECT image_id, rows, {extractor}, cols FROM descriptors WHERE rows > 0"
        self.spans: dict[int, range] = {}
        kinds, start = set(), 0
        for image, rows, *kind in self._query(f"{query} ORDER BY image_id"):
            self.spans[image] = range(start, start + rows)
            kinds.add(tuple(kind))
            start += rows
        self.dtype, self.n_features = _descriptor_type(kinds)
        self.is_sift = self.dtype == "u1"

    def images(self) -> dict[str, int]:
        """The id of each image that has descriptors, by its name."""
        named = self._query("SELECT name, image_id FROM images ORDER BY image_id")
        return {str(name): image for name, image in named if image in self.spans}

    def names(self) -> dict[int, bytes]:
        """The name of each image that has descriptors, by its id. It need not be UTF-8."""
        named = self._query("SELECT image_id, CAST(name AS BLOB) FROM images ORDER BY image_id")
        return {image: name for image, name in named if image in self.spans}

    def has_matches(self) -> bool:
        tables = self.tables.intersection(MATCH_TABLES)
        return any(self._query(f"SELECT 1 FROM {table} LIMIT 1").fetchall() for table in tables)

    def copy_to(self, target: sqlite3.Connection) -> None:
        (n_pages,) = self._query("PRAGMA page_count").fetchone()
        with task("Copying the database", n_pages) as advance:
            self._connection.backup(
                target, pages=_PAGES_PER_STEP, progress=lambda *_: advance(_PAGES_PER_STEP)
            )

    def shape(self, image: int) -> tuple[int, int]:
        return len(self.spans[image]), self.n_features

    def descriptors(self, image: int) -> NDArray[Any]:
        query = "SELECT data FROM descriptors WHERE image_id = ?"
        (blob,) = self._query(query, (image,)).fetchone()
        return _matrix(blob, self.dtype, self.shape(image), f"the descriptors of image {image}")

    def verified_matches(self) -> NDArray[np.int64]:
        """Pairs of keypoints, of shape (n, 2)."""
        table = next((name for name in _VERIFIED_TABLES if name in self.tables), None)
        verified = f"FROM {table} WHERE rows > 0 AND config NOT IN {_UNVERIFIED}"
        n_pairs = self._query(f"SELECT count(*) {verified}").fetchone()[0] if table else 0
        if not n_pairs:
            raise ValueError("it holds no verified matches. Run colmap exhaustive_matcher on it.")
        parts = []
        with task("Reading matches", n_pairs) as advance:
            for pair, rows, blob in self._query(f"SELECT pair_id, rows, data {verified}"):
                images = divmod(pair, PAIR_BASE)
                name = f"the matches of images {images[0]} and {images[1]}"
                matches = _matrix(blob, "<u4", (rows, 2), name)
                first, second = (self.spans.get(image, range(0)) for image in images)
                if (matches >= [len(first), len(second)]).any():
                    raise ValueError(f"{name} name keypoints with no descriptor. Match them again.")
                parts.append(matches + np.array([first.start, second.start], np.int64))
                advance(1)
        return np.concatenate(parts)


def _descriptor_type(kinds: set[tuple[int, int]]) -> tuple[str, int]:
    """Return the dtype and length, given the (extractor, bytes per row) pairs of all images."""
    if not kinds:
        raise ValueError(_NO_DESCRIPTORS)
    if len(kinds) > 1:
        raise ValueError("its images have different kinds of descriptor. Extract one kind.")
    ((extractor, n_bytes),) = kinds
    if extractor not in _DTYPES:
        raise ValueError(
            f"its descriptors are of the unknown type {extractor}. Save them as .npy with pycolmap."
        )
    dtype = _DTYPES[extractor]
    if dtype == "u1" and n_bytes != SIFT_FEATURES:
        raise ValueError(
            f"its descriptors have {n_bytes} bytes, and SIFT's have {SIFT_FEATURES}. "
            "Extract them again, or save them as .npy."
        )
    return dtype, n_bytes // np.dtype(dtype).itemsize


def _matrix(blob: object, dtype: str, shape: tuple[int, int], name: str) -> NDArray[Any]:
    needed = shape[0] * shape[1] * np.dtype(dtype).itemsize
    content = blob if isinstance(blob, bytes) else b""
    if len(content) != needed:
        raise ValueError(
            f"{name} have {len(content):,} bytes, and need {needed:,}. Make the database again."
        )
    return np.frombuffer(content, dtype).reshape(shape)


def read(file: Path, key: str | None) -> NDArray[Any]:
    """Read the descriptors of the image named `key`, or of all images in order of id."""
    with open_database(file) as database:
        chosen = list(database.spans)
        if key not in (None, "descriptors"):
            images = database.images()
            shapes = {name: database.shape(image) for name, image in images.items()}
            chosen = [images[choose_key(file, key, shapes)]]
        return np.concatenate([database.descriptors(image) for image in chosen])


def pending_logs(file: Path) -> list[Path]:
    """SQLite's files of changes that the database itself does not yet hold."""
    logs = (file.with_name(file.name + ending) for ending in ("-wal", "-journal"))
    return [log for log in logs if log.exists() and log.stat().st_size]


def _as_uri(file: PurePath) -> str:
    """`Path.as_uri` gives a Windows share's server as the host, and SQLite refuses any host."""
    path = quote(os.fsencode(file.as_posix()), safe="/:")
    return f"file://{'' if path.startswith('/') else '/'}{path}"


@contextmanager
def _connect_read_only(path: Path) -> Iterator[sqlite3.Connection]:
    """Open an SQLite file without changing it or its folder."""
    file = path.resolve()
    # SQLite's own error would not say why a file cannot be opened.
    path.open("rb").close()
    logs = pending_logs(file)
    if not logs:
        # With mode=ro alone, a database in WAL mode gets -wal and -shm files, which stay.
        uri = f"{_as_uri(file)}?mode=ro&immutable=1"
        with closing(sqlite3.connect(uri, uri=True)) as database:
            # SQLite would take the missing end of the last page for zeros.
            database.execute("SELECT 1 FROM sqlite_master LIMIT 1")
            if file.stat().st_size % database.execute("PRAGMA page_size").fetchone()[0]:
                raise ValueError("it is cut short. Write or copy it again.")
            yield database
        return
    # An immutable connection ignores the log, and replaying the log writes, so work on a copy.
    with TemporaryDirectory() as scratch:
        for part in (file, *logs):
            shutil.copyfile(part, Path(scratch, part.name))
        with closing(sqlite3.connect(Path(scratch, file.name))) as database:
            yield database
