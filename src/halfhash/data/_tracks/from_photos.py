"""Labelled descriptors from a user's own photo files."""

import math
import os
import warnings
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from halfhash._extras import MissingExtraError
from halfhash._files import StrPath
from halfhash._photos import read_grey
from halfhash._pixels import Image
from halfhash._progress import no_display, shown_by, task
from halfhash.data._keypoints import MAX_SIDE
from halfhash.data._tracks.extractors import Extractor, ExtractorLike, as_extractor
from halfhash.data._tracks.row_limit import MAX_ROWS, Labelled, check_max_rows, limit_rows, renumber
from halfhash.data._tracks.synthesis import concatenate, make_tracks

# More photos than this are scaled down further, to the same number of pixels in all.
_FULL_SIZE_PHOTOS = 16
_MIN_SIDE = 400


def tracks_from_photos(
    photos: StrPath | Iterable[StrPath],
    *,
    extractor: ExtractorLike = "sift",
    max_rows: int = MAX_ROWS,
    random_state: int | None = 0,
    n_jobs: int | None = None,
) -> Labelled:
    """Make training data from unlabelled photos.

    Keypoints are detected separately in random views of each photo. The keypoints that show one
    point form a track, and share a label. One photo is in memory at a time. A blank, unreadable or
    non-image file is skipped with a warning.

    Parameters
    ----------
    photos
        A folder, a file, or several of either. Folders are searched to any depth, in sorted order,
        skipping names that start with a dot.
    extractor
        "sift" is OpenCV's SIFT, and needs the `vision` extra. "pixels" is the front end of
        `halfhash.extract`. A function takes a grey uint8 image, and returns `(points, rows)`,
        `(points, rows, sizes, angles)` or OpenCV's `(keypoints, descriptors)`: see
        docs/guides/keypoints.md.
    max_rows
        Whole tracks are drawn at random to fit, as evenly from the photos as they allow.
    random_state, n_jobs
        The same seed and photos give the same result, on any number of threads.

    Returns
    -------
    descriptors, labels
        The extractor's rows, as uint8 if they are bytes and else as float32, and int64 of shape
        (n,). Labels ascend from 0 with no gaps.

    Examples
    --------
    >>> model = halfhash.train(*halfhash.data.tracks_from_photos("photos"), n_bits=256)
    >>> rows, labels = halfhash.data.tracks_from_photos("photos", extractor="pixels")
    >>> model = halfhash.train(rows, labels, n_bits=256, extractor="pixels")
    """
    check_max_rows(max_rows)
    chosen = as_extractor(extractor)
    files = photo_files(photos)
    side = round(MAX_SIDE * math.sqrt(_FULL_SIZE_PHOTOS / max(len(files), _FULL_SIZE_PHOTOS)))
    rng = np.random.default_rng(random_state)
    descriptors, labels = np.empty((0, 0), np.uint8), np.empty(0, np.int64)
    with task("Making tracks", len(files)) as advance:
        for file, offset in zip(files, rng.permutation(len(files)), strict=True):
            photo = _read_or_skip(file)
            if photo is not None:
                photo = chosen.imaging.shrink(photo, max(side, _MIN_SIDE))
                found, tracks = _shuffled_tracks(photo, chosen, rng, n_jobs)
                if not len(found):
                    _skip(f"{file} is blank, or has too little detail for {chosen.name}.")
                # Labels interleave the photos, so that the row limit cuts them evenly.
                labels = np.concatenate([labels, tracks * len(files) + offset])
                rows = limit_rows(labels, max_rows)
                descriptors, labels = concatenate([descriptors, found])[rows], labels[rows]
            advance(1)
    if not len(labels):
        cause = "every file was skipped" if files else "no files were found"
        raise ValueError(f"There is no usable photo: {cause}. Give JPEG or PNG photos with detail.")
    return descriptors, renumber(labels)


def photo_files(photos: StrPath | Iterable[StrPath]) -> list[Path]:
    """List each file once, whatever its extension. Decoding decides later if it is a photo."""
    roots = [Path(photos)] if isinstance(photos, str | os.PathLike) else list(map(Path, photos))
    for root in roots:
        # A name that the user gave must exist, unlike the target of a link in a folder.
        root.stat()
    seen: set[str] = set()
    return [file for root in roots for file in _walk(root, seen)]


def _walk(path: Path, seen: set[str]) -> Iterator[Path]:
    real = os.path.realpath(path)
    if real in seen:
        return
    seen.add(real)
    try:
        if path.is_file():
            yield path
        elif path.is_dir():
            for name in sorted(child.name for child in path.iterdir()):
                if not name.startswith("."):
                    yield from _walk(path / name, seen)
        else:
            _skip(f"{path} is a broken link, a pipe or a device.")
    except OSError as error:
        _skip(f"{path}: {error.strerror}.")


def _read_or_skip(file: Path) -> Image | None:
    try:
        return read_grey(file)
    except OSError as error:
        _skip(f"{file}: {error.strerror}.")
    except (ValueError, MissingExtraError) as error:
        _skip(str(error))
    return None


def _shuffled_tracks(
    photo: Image, extractor: Extractor, rng: np.random.Generator, n_jobs: int | None
) -> Labelled:
    # A separate progress bar for each photo would only flicker.
    with shown_by(no_display):
        seed = int(rng.integers(2**63))
        made = make_tracks([photo], extractor=extractor, random_state=seed, n_jobs=n_jobs)
    return made.descriptors, rng.permutation(made.tracks.max(initial=0) + 1)[made.tracks]


def _skip(reason: str) -> None:
    warnings.warn(f"Skipped: {reason}", stacklevel=2)
