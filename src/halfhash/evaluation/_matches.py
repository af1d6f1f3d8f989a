"""Match two photos, or two files of descriptors."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from halfhash._files import StrPath, check_output, replacing
from halfhash._photos import read_grey, read_photo
from halfhash._pixels import Image, shrink
from halfhash.bindings import Model, as_codes, check_model, extract, match
from halfhash.data import MAX_SIDE, READERS, detect_sift, read, shrink_for_sift, split_key
from halfhash.evaluation._plots.figures import check_picture_output
from halfhash.evaluation._plots.photos import Panel, draw_matches
from halfhash.evaluation._scores.matching import N_KEYPOINTS, check_takes_photos

Points = NDArray[np.float64]

_HEX_SUFFIXES = (".hex", ".hex.gz")
# OpenCV's SIFT doubles the image about its corner, and halves coordinates about the first pixel's
# centre, which moves them right and down. Its option to avoid that would change the descriptors.
_SIFT_OFFSET = 0.25


@dataclass(frozen=True, eq=False)
class _Photo:
    """`image` may be shrunk, and `size` is the width and height before that."""

    image: Image
    size: tuple[int, ...]


@dataclass(frozen=True, eq=False)
class Matches:
    """The matches between A and B.

    Attributes
    ----------
    pairs, distances
        As from `halfhash.match`. A photo's keypoints are numbered strongest first.
    points_a, points_b
        The (x, y) of each match in the pixels of the full-size, upright photo, of shape (m, 2).
        None for a file of descriptors.
    n_a, n_b
        How many descriptors each side has.
    """

    pairs: NDArray[np.int64]
    distances: NDArray[np.int32]
    points_a: Points | None
    points_b: Points | None
    n_a: int
    n_b: int
    _photos: tuple[_Photo | None, _Photo | None] = field(repr=False)

    def columns(self) -> dict[str, NDArray[Any]]:
        """`a`, `b` and `distance`, and for photos `x_a`, `y_a`, `x_b` and `y_b`."""
        table = {"a": self.pairs[:, 0], "b": self.pairs[:, 1], "distance": self.distances}
        coordinates = {
            f"{axis}_{side}": values
            for side, points in (("a", self.points_a), ("b", self.points_b))
            if points is not None
            for axis, values in zip("xy", points.T, strict=True)
        }
        return {**table, **coordinates}

    def save(self, path: StrPath) -> None:
        """Write `columns` as .csv or .npz, or `pairs` alone as .npy."""
        check_matches_output(path)
        columns: dict[str, Any] = self.columns()
        with replacing(path) as file:
            match Path(path).suffix.lower():
                case ".npy":
                    np.save(file, self.pairs)
                case ".npz":
                    np.savez(file, **columns)
                case _:
                    formats = ["%d" if c.dtype.kind == "i" else "%.2f" for c in columns.values()]
                    table = np.column_stack(list(columns.values()))
                    np.savetxt(file, table, formats, ",", header=",".join(columns), comments="")

    def plot(self, path: StrPath) -> None:
        """Draw the matches on the two photos, into a .png, .jpg, .svg or .pdf file."""
        check_picture_output(path)
        a, b = self._photos
        if a is None or b is None or self.points_a is None or self.points_b is None:
            raise ValueError("Descriptor files have no picture to draw on. Give two photos.")
        panels = [Panel(photo.image, photo.size) for photo in (a, b)]
        draw_matches(path, panels, [self.points_a, self.points_b])


@dataclass(frozen=True, eq=False)
class _Side:
    """A file of descriptors has only codes."""

    codes: NDArray[np.uint8]
    points: Points | None = None
    photo: _Photo | None = None


def match_files(
    model: Model,
    a: StrPath,
    b: StrPath,
    *,
    ratio: float | None = 0.8,
    mutual: bool = True,
    max_distance: int | None = None,
    n_keypoints: int | None = None,
) -> Matches:
    """Encode and match two photos, or two files that `halfhash.data.read` reads.

    A pixel model takes a photo at full size. For any other, OpenCV's SIFT is extracted once the
    photo is shrunk to 1,024 pixels on its longer side. A blank photo gives no matches. A file of
    the model's codes is matched as it is.

    `n_keypoints` keeps each photo's strongest. The default is 2,000 for a pixel model, and all of
    SIFT's. The other options are those of `halfhash.match`.

    Examples
    --------
    >>> matches = match_files(halfhash.load("pixels-256"), "a.jpg", "b.jpg")
    >>> homography, inliers = halfhash.find_homography(matches.points_a, matches.points_b)
    >>> matches.plot("matches.png")
    """
    check_model(model)
    if n_keypoints is not None and n_keypoints < 1:
        raise ValueError(f"n_keypoints is {n_keypoints}. Give 1 or more, or None for the default.")
    first, second = (_encode_file(model, source, n_keypoints) for source in (a, b))
    return _match(first, second, ratio=ratio, mutual=mutual, max_distance=max_distance)


def match_images(model: Model, a: Image, b: Image) -> Matches:
    """As `match_files` with its defaults, for a pixel model and two grey or RGB arrays."""
    return _match(_extract(model, a, N_KEYPOINTS), _extract(model, b, N_KEYPOINTS))


def check_matches_output(path: StrPath, inputs: Iterable[StrPath] = ()) -> None:
    check_output(path, inputs)
    # A name with no extension, such as /dev/stdout, gets CSV.
    if Path(path).suffix.lower() not in (".csv", ".npz", ".npy", ""):
        raise ValueError(f"Cannot write {path}: matches are written as .csv, .npz or .npy.")


def _match(a: _Side, b: _Side, **rules: Any) -> Matches:
    pairs, distances = match(a.codes, b.codes, **rules, return_distances=True)
    return Matches(
        pairs,
        distances,
        None if a.points is None else a.points[pairs[:, 0]],
        None if b.points is None else b.points[pairs[:, 1]],
        len(a.codes),
        len(b.codes),
        (a.photo, b.photo),
    )


def _encode_file(model: Model, source: StrPath, n_keypoints: int | None) -> _Side:
    file = split_key(source)[0]
    # `read` has the right error message for a folder or a missing file.
    if file.suffix.lower() in READERS or file.is_dir() or not file.exists():
        rows = read(source)
        if _are_codes(model, rows, file):
            return _Side(as_codes(rows))
        try:
            return _Side(np.atleast_2d(model.encode(rows)))
        except ValueError as error:
            raise ValueError(f"Cannot encode {source}: {error}") from None
    if model._front_end:
        return _extract(model, read_photo(source), n_keypoints or N_KEYPOINTS)
    image = read_grey(source)
    photo = _Photo(shrink_for_sift(image), image.shape[::-1])
    check_takes_photos(model)
    keypoints = detect_sift(photo.image)[:n_keypoints]
    # Pixel centres have whole coordinates, so scaling is about the corner at -0.5.
    points = (keypoints.points - _SIFT_OFFSET + 0.5) * photo.size / photo.image.shape[::-1] - 0.5
    return _Side(model.encode(keypoints.descriptors), points, photo)


def _are_codes(model: Model, rows: NDArray[Any], file: Path) -> bool:
    """Bytes that would fit as features too are features, unless their format holds only codes."""
    fit = rows.dtype in (np.uint8, np.int8) and rows.shape[-1:] == (model.n_bytes,)
    return fit and (model.n_bytes != model.n_features or file.name.lower().endswith(_HEX_SUFFIXES))


def _extract(model: Model, image: Image, n_keypoints: int) -> _Side:
    found = extract(image, model, n_keypoints)
    photo = _Photo(shrink(image, MAX_SIDE), image.shape[1::-1])
    return _Side(found.codes, found.points.astype(np.float64), photo)
