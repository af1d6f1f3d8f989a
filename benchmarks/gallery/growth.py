"""A gallery of 10,000 pictures beside one of 1,000."""

import tempfile
from collections.abc import Iterator
from functools import partial
from itertools import chain
from pathlib import Path
from timeit import repeat

import numpy as np

import halfhash
from benchmarks.common.reporting import markdown_table
from benchmarks.gallery.photos import (
    KINDS,
    Photo,
    mosaic,
    read,
    saved_gallery,
    usual_gallery,
    usual_pictures,
)
from benchmarks.gallery.recognition import found_and_wrong
from benchmarks.gallery.timing import median_milliseconds

N_EXTRA = 9_000
EXTRA_SIZE = 400, 400


def _extra_pictures(data: Path) -> Iterator[Photo]:
    """Mirror images and negatives have other codes, so the photos go four times as far."""
    rng = np.random.default_rng(0)
    for number in range(N_EXTRA):
        pixels = mosaic(read(data, "others"), EXTRA_SIZE, rng)
        pixels = pixels[:, ::-1] if number & 1 else pixels
        yield Photo(f"extra {number}", ~pixels if number & 2 else pixels)


def _column(gallery: halfhash.Gallery, photos: list[Photo]) -> dict[str, str]:
    scores = {
        title: (*found_and_wrong(gallery, chosen), len(chosen))
        for kind, title in KINDS.items()
        if (chosen := [photo for photo in photos if photo.kind == kind])
    }
    with tempfile.TemporaryDirectory() as folder:
        gallery.save(path := Path(folder, "pictures.hhg"))
        seconds = min(repeat(partial(halfhash.Gallery.load, path), number=1, repeat=20))
        size = path.stat().st_size
    return {
        **{f"{title} found": f"{found / n:.3f}" for title, (found, _, n) in scores.items()},
        "Wrong": str(sum(wrong for _, wrong, _ in scores.values())),
        "File, MB": f"{size / 1e6:.1f}",
        "`Gallery.load`, ms": f"{1000 * seconds:.2f}",
    }


def report(data: Path) -> str:
    large = saved_gallery(chain(usual_pictures(data), _extra_pictures(data)))
    galleries = {f"{len(each):,} pictures": each for each in (usual_gallery(data), large)}
    photos = read(data, "photos")
    few, many = (_column(gallery, photos) for gallery in galleries.values())
    times = median_milliseconds({key: each.find for key, each in galleries.items()}, photos)
    first, second = times.values()
    lines = [
        *([title, few[title], many[title]] for title in few),
        ["`Gallery.find`, ms", f"{first:.2f}", f"{second:.2f}, or {second / first:.2f}x"],
    ]
    return (
        f"{markdown_table(['', *galleries], lines)}\n\n"
        f"The {N_EXTRA:,} extra pictures are mosaics of four turned crops from `others/`, which no "
        "photo shows. Half are mirrored, and half are negatives. They share parts with each other, "
        "so their codes vary less than those of as many real pictures. The file is loaded from "
        "the system's cache."
    )
