"""Match two photos, or two files of descriptors."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from halfhash._files import StrPath, check_output, replacing
from halfhash._photos import Image, read_grey
from halfhash.bindings import Model, check_model, match
from halfhash.data import READERS, detect_sift, read, shrink_for_sift, split_key
from halfhash.evaluation._plots.figures import check_plot_output
from halfhash.evaluation._plots.matches import draw_matches
from halfhash.evaluation._scores.matching import check_takes_sift

Points = NDArray[np.float64]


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
        check_plot_output(path)
        images, relative_points = [], []
        for photo, points in zip(self._photos, (self.points_a, self.points_b), strict=True):
            if photo is None or points is None:
                raise ValueError("Descriptor files have no picture to draw on. Give two photos.")
            images.append(photo.image)
            relative_points.append((points + 0.5) / photo.size)
        draw_matches(path, images, relative_points)


def match_files(
    model: Model,
    a: StrPath,
    b: StrPath,
    *,
    ratio: float | None = 0.8,
    mutual: bool = True,
    max_distance: int | None = None,
) -> Matches:
    """Encode and match two photos, or two files that `halfhash.data.read` reads.

    SIFT is extracted from a photo once it is shrunk to 1,024 pixels on its longer side. A blank
    photo gives no matches. The options are those of `halfhash.match`.

    Examples
    --------
    >>> matches = match_files(halfhash.load("sift-256"), "a.jpg", "b.jpg")
    >>> homography, inliers = cv2.findHomography(matches.points_a, matches.points_b, cv2.RANSAC)
    >>> matches.plot("matches.png")
    """
    check_model(model)
    codes_a, points_a, photo_a = _encode_file(model, a)
    codes_b, points_b, photo_b = _encode_file(model, b)
    pairs, distances = match(
        codes_a, codes_b, ratio, mutual, max_distance=max_distance, return_distances=True
    )
    return Matches(
        pairs,
        distances,
        None if points_a is None else points_a[pairs[:, 0]],
        None if points_b is None else points_b[pairs[:, 1]],
        len(codes_a),
        len(codes_b),
        (photo_a, photo_b),
    )


def check_matches_output(path: StrPath, inputs: Iterable[StrPath] = ()) -> None:
    check_output(path, inputs)
    # A name with no extension, such as /dev/stdout, gets CSV.
    if Path(path).suffix.lower() not in (".csv", ".npz", ".npy", ""):
        raise ValueError(f"Cannot write {path}: matches are written as .csv, .npz or .npy.")


def _encode_file(
    model: Model, source: StrPath
) -> tuple[NDArray[np.uint8], Points | None, _Photo | None]:
    file = split_key(source)[0]
    # `read` has the right error message for a folder or a missing file.
    if file.suffix.lower() in READERS or file.is_dir() or not file.exists():
        rows = read(source)
        try:
            return np.atleast_2d(model.encode(rows)), None, None
        except ValueError as error:
            raise ValueError(f"Cannot encode {source}: {error}") from None
    image = read_grey(source)
    photo = _Photo(shrink_for_sift(image), image.shape[::-1])
    check_takes_sift(model)
    keypoints = detect_sift(photo.image)
    # Pixel centres have whole coordinates, so scaling is about the corner at -0.5.
    points = (keypoints.points + 0.5) * photo.size / photo.image.shape[::-1] - 0.5
    return model.encode(keypoints.descriptors), points, photo
