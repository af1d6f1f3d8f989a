"""The photos of recognition/, and the galleries and frames that are made of them."""

from collections.abc import Iterable, Sequence
from functools import cache
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

import halfhash
from halfhash._pixels import Image

N_PICTURES = 1_000
FRAME = 640, 480
KINDS = {"dvd": "DVD covers", "painting": "Paintings", "street": "Streets"}
# This photo of others/ shows the same brick wall as another, from the same place.
SAME_WALL = "b3c384a2d1a391c0"


class Photo(NamedTuple):
    name: str  # A picture and the photos of it share one, such as dvd-016.
    pixels: Image

    @property
    def kind(self) -> str:
        return self.name.split("-")[0]


@cache
def read(data: Path, folder: str) -> list[Photo]:
    if not (paths := sorted(data.glob(f"recognition/{folder}/*.jpg"))):
        raise ValueError(f"{data} has no recognition/{folder}. See docs/benchmarks/README.md.")
    return [Photo(p.name.split(".")[0], cv2.imread(str(p), cv2.IMREAD_GRAYSCALE)) for p in paths]


def saved_gallery(pictures: Iterable[Photo]) -> halfhash.Gallery:
    """With the defaults, and opened from its file."""
    gallery = halfhash.Gallery()
    for picture in pictures:
        gallery.add(*picture)
    return halfhash.Gallery.from_bytes(gallery.to_bytes())


def usual_pictures(data: Path) -> list[Photo]:
    return [*read(data, "pictures"), *read(data, "others")][:N_PICTURES]


@cache
def usual_gallery(data: Path) -> halfhash.Gallery:
    return saved_gallery(usual_pictures(data))


class Split(NamedTuple):
    """A gallery, and photos that show none of its pictures."""

    gallery: halfhash.Gallery
    flat: list[Photo]  # its covers and paintings
    same_kind: list[Photo]
    unrelated: list[Photo]


@cache
def split(data: Path) -> Split:
    """The streets all stay in the gallery, since two of them may show one building."""
    pictures = read(data, "pictures")
    kept, left_out = [picture for picture in pictures if picture.kind == "street"], set()
    for kind in ("dvd", "painting"):
        # A photo may also show the next cover in the pile, so a few between are not used.
        of_kind = [picture for picture in pictures if picture.kind == kind]
        kept += of_kind[: len(of_kind) // 2]
        left_out |= {picture.name for picture in of_kind[len(of_kind) // 2 + 3 :]}
    others = read(data, "others")
    fill, unrelated = others[: 5 * len(others) // 9], others[5 * len(others) // 9 :]
    mirrored = (Photo(f"{name} mirrored", pixels[:, ::-1]) for name, pixels in fill)
    return Split(
        saved_gallery(islice(chain(kept, fill, mirrored), N_PICTURES)),
        [picture for picture in kept if picture.kind != "street"],
        [photo for photo in read(data, "photos") if photo.name in left_out],
        [photo for photo in unrelated if photo.name != SAME_WALL],
    )


def crop(photos: Sequence[Photo], size: tuple[int, int], rng: np.random.Generator) -> Image:
    """A random part of a random photo, at any angle. Reflection fills what the photo leaves."""
    pixels = photos[rng.integers(len(photos))].pixels
    sides = np.array(pixels.shape[::-1])
    zoom = max(size) / (max(sides) * rng.uniform(0.5, 1))
    centre = sides * rng.uniform(0.35, 0.65, 2)
    matrix = cv2.getRotationMatrix2D(tuple(centre), rng.uniform(0, 360), zoom)
    matrix[:, 2] += np.divide(size, 2) - centre
    return cv2.warpAffine(pixels, matrix, size, borderMode=cv2.BORDER_REFLECT)


def mosaic(photos: Sequence[Photo], size: tuple[int, int], rng: np.random.Generator) -> Image:
    """Four crops."""
    half = size[0] // 2, size[1] // 2
    return np.block([[crop(photos, half, rng) for _ in range(2)] for _ in range(2)])
