"""Find the images and homographies of a folder in the Oxford or HPatches layout."""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from halfhash._files import StrPath

_IMAGE = re.compile(r"(?:img)?(\d+)\.(?:p[pgbn]m|png|jpe?g|bmp|tiff?|webp)", re.I)
_HOMOGRAPHY = re.compile(r"H(?:1to|_1_)(\d+)p?(?:\.txt)?")
_LAYOUTS = (
    "A sequence is a folder with img1.png, img2.png, H1to2p, ... (Oxford) "
    "or 1.ppm, 2.ppm, H_1_2, ... (HPatches)."
)


@dataclass(frozen=True, eq=False)
class PairFiles:
    """`homography` maps pixels of `first` to pixels of `other`."""

    sequence: str
    first: Path
    other: Path
    homography: NDArray[np.float64]


def find_pairs(root: StrPath) -> list[PairFiles]:
    """Pair image 1 with each other image, in a folder of sequences or in one sequence."""
    top = Path(root)
    if top.is_file():
        raise ValueError(f"{root} is a file. Name a folder of sequences. {_LAYOUTS}")
    inside = sorted(p for p in top.iterdir() if p.is_dir() and not p.name.startswith("."))
    for folders in ([top], inside):
        if any(_numbered(folder, _HOMOGRAPHY) for folder in folders):
            return [pair for folder in folders for pair in _pairs_in(folder)]
    raise ValueError(f"There are no homographies in {root} or in its folders. {_LAYOUTS}")


def _pairs_in(folder: Path) -> list[PairFiles]:
    """A sequence with a part missing is refused, since leaving it out would change the score."""
    images, homographies = _numbered(folder, _IMAGE), _numbered(folder, _HOMOGRAPHY)
    if not images and not homographies:
        return []
    if absent := sorted({1, *homographies} - images.keys()):
        raise ValueError(f"{folder} lacks image {absent[0]}. {_LAYOUTS}")
    if absent := sorted(images.keys() - {1, *homographies}):
        raise ValueError(f"{folder} lacks the homography from image 1 to {absent[0]}. {_LAYOUTS}")
    return [
        PairFiles(folder.resolve().name, images[1], images[number], _read_homography(path))
        for number, path in sorted(homographies.items())
    ]


def _numbered(folder: Path, pattern: re.Pattern[str]) -> dict[int, Path]:
    return {int(m[1]): p for p in sorted(folder.iterdir()) if (m := pattern.fullmatch(p.name))}


def _read_homography(path: Path) -> NDArray[np.float64]:
    try:
        return np.asarray_chkfinite(path.read_text().split(), np.float64).reshape(3, 3)
    except ValueError:
        raise ValueError(f"{path} is not a homography. It needs 3 rows of 3 numbers.") from None
