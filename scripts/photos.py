"""Freely licensed photographs, split into a training set and a validation set.

usage: python scripts/photos.py

This lists the photos with their credits. Some ship with scikit-image and scikit-learn. The rest
are in Debian 12 packages, which are fetched into build/photos on first use, with no need of root.
"""

import re
import subprocess
import tempfile
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path

from halfhash._photos import read_grey
from halfhash._pixels import Image
from halfhash.data import MAX_SIDE, shrink_for_sift

CACHE = Path(__file__).resolve().parent.parent / "build/photos"

_PYTHON_PACKAGES = {"scikit-image": "skimage.data", "scikit-learn": "sklearn.datasets.images"}
# Where each keeps a photo, under /usr/share.
_DEBIAN_PACKAGES = {
    "libjxl-testdata": "libjxl-testdata/{}",
    "lomiri-wallpapers-16.04": "backgrounds/{}",
    "lomiri-wallpapers-20.04": "backgrounds/{}",
    "mate-backgrounds": "backgrounds/mate/nature/{}",
    "palapeli-data": "palapeli/collection/{}",
    "plasma-workspace-wallpapers": "wallpapers/{}/contents/images/2560x1600.jpg",
    "tuxpaint-data": "tuxpaint/templates/{}",
}


@dataclass(frozen=True)
class Photo:
    package: str
    name: str
    author: str
    licence: str

    @property
    def path(self) -> Path:
        if self.package in _PYTHON_PACKAGES:
            return Path(str(files(_PYTHON_PACKAGES[self.package]))) / self.name
        place = _DEBIAN_PACKAGES[self.package].format(self.name)
        return _unpacked(self.package) / "usr/share" / place

    @property
    def is_permissive(self) -> bool:
        """Whether the licence asks for no more than credit."""
        return bool(re.fullmatch(r"Public domain|CC0|CC-BY-\d\.\d|BSD-\d-Clause", self.licence))

    def read(self, max_side: int = MAX_SIDE) -> Image:
        return shrink_for_sift(read_grey(self.path), max_side)


def training_photos() -> list[Photo]:
    return _listed("training")


def validation_photos() -> list[Photo]:
    """For choosing settings. No model is trained on these."""
    return _listed("validation")


def _listed(use: str) -> list[Photo]:
    lines = Path(__file__).with_suffix(".tsv").read_text(encoding="utf-8").splitlines()
    rows = (line.split("\t") for line in lines)
    return [Photo(*row[1:]) for row in rows if row[0] == use]


def _unpacked(package: str) -> Path:
    folder = CACHE / package
    if not folder.exists():
        CACHE.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=CACHE) as scratch:
            try:
                subprocess.run(["apt-get", "-qq", "download", package], cwd=scratch, check=True)
                (archive,) = Path(scratch).glob("*.deb")
                subprocess.run(["dpkg-deb", "-x", archive, "files"], cwd=scratch, check=True)
            except (OSError, subprocess.CalledProcessError) as error:
                raise SystemExit(
                    f"Cannot fetch Debian's {package} ({error}). "
                    f"Run apt-get update, or unpack the package into {folder}."
                ) from None
            Path(scratch, "files").rename(folder)
    return folder


if __name__ == "__main__":
    for title, photos in ("Training", training_photos()), ("Validation", validation_photos()):
        print(f"{title}: {len(photos)} photos")
        for photo in photos:
            print(f"  {photo.package}: {photo.name}, by {photo.author} ({photo.licence})")
