"""Sightings in frames that hold no picture of the gallery."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from benchmarks.common.reporting import markdown_table
from benchmarks.gallery.photos import FRAME, Photo, crop, mosaic, split
from halfhash._pixels import Image

N_MADE = 2_500  # of each sort, from each source


def _frames(photos: Sequence[Photo]) -> Iterator[tuple[str, Image]]:
    rng = np.random.default_rng(0)
    yield from (("as taken", photo.pixels) for photo in photos)
    yield from (("turned crops", crop(photos, FRAME, rng)) for _ in range(N_MADE))
    yield from (("mosaics", mosaic(photos, FRAME, rng)) for _ in range(N_MADE))


def report(data: Path) -> str:
    photos = split(data)
    sources = {"Other covers and paintings": photos.same_kind, "Unrelated photos": photos.unrelated}
    frames, false, names = Counter[str](), Counter[str](), Counter[str]()
    for source, originals in sources.items():
        for sort, frame in _frames(originals):
            seen = photos.gallery.find(frame)
            frames[f"{source}, {sort}"] += 1
            false[f"{source}, {sort}"] += bool(seen)
            names.update(sighting.name for sighting in seen)
    lines = [[title, f"{count:,}", false[title]] for title, count in frames.items()]
    lines.append(["All", f"{frames.total():,}", false.total()])
    commonest = ", ".join(f"{name} ({count})" for name, count in names.most_common(5))
    return (
        f"{markdown_table(['', 'Frames', 'With a sighting'], lines)}\n\n"
        f"The gallery has {len(photos.gallery):,} pictures: the first half of the covers and "
        "paintings, the streets, and some of the other photos with their mirror images. The "
        f"frames come from {len(photos.same_kind)} phone photos of the later covers and "
        f"paintings, and from the {len(photos.unrelated)} remaining other photos. A crop spans "
        f"half to all of a photo at any angle, in {FRAME[0]} x {FRAME[1]} pixels, and a mosaic has "
        "four crops. So the frames are not independent: each photo is in many."
        + (f" The pictures most often seen falsely are {commonest}." if names else "")
    )
