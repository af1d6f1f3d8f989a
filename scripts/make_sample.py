"""Rebuild the demo's sample of SIFT tracks from the free photos that ship with scikit-image.

usage: python scripts/make_sample.py [FOLDER]

It needs the `dev` extra and no network. SIFT's rounding depends on OpenCV's version and on the
CPU, so another machine makes a sample of the same kind, but not the same bytes.
"""

import argparse
import io
from importlib.metadata import version
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray
from photos import training_photos

from halfhash._files import write_bytes
from halfhash.data import SAMPLE_FILE, Sample, Tracks, make_tracks

FOLDER = Path(__file__).resolve().parent.parent / "src/halfhash/data/sample"
MAX_BYTES = 2_000_000
TRACKS_PER_PHOTO = 420
ROWS_PER_TRACK = 5
SEED = 0

TRAINING = (
    "astronaut.png",
    "brick.png",
    "chelsea.png",
    "grass.png",
    "hubble_deep_field.jpg",
    "retina.jpg",
    "rocket.jpg",
    "text.png",
)
HELD_OUT = ("camera.png", "coffee.png", "gravel.png")
_BY_NAME = {photo.name: photo for photo in training_photos() if photo.package == "scikit-image"}
PHOTOS = [_BY_NAME[name] for name in TRAINING + HELD_OUT]

CREDITS = """\
# Credits for the sample

`{file}` holds {rows:,} SIFT descriptors in {tracks:,} tracks, and no pixels. A track is one
point of a photo, detected afresh in several synthetic views. `python scripts/make_sample.py` made
it with OpenCV {opencv}, from these photos in scikit-image {skimage}. Credits and terms are as
`skimage.data` states them.

| Number | Photo | Credit | Terms | Use | Rows |
|---|---|---|---|---|---|
"""


def at_most(limit: int, groups: NDArray[np.int64], rng: np.random.Generator) -> NDArray[np.bool_]:
    """Mark up to `limit` random members of each group."""
    chosen = np.zeros(len(groups), bool)
    for group in np.unique(groups):
        chosen[rng.permutation(np.flatnonzero(groups == group))[:limit]] = True
    return chosen


def subsample(full: Tracks, rng: np.random.Generator) -> Sample:
    """Limit the tracks per photo and rows per track, so that textures do not dominate."""
    photo_of_track = full.photos[np.unique(full.tracks, return_index=True)[1]]
    rows = at_most(TRACKS_PER_PHOTO, photo_of_track, rng)[full.tracks]
    rows &= at_most(ROWS_PER_TRACK, full.tracks, rng)
    return Sample(
        descriptors=full.descriptors[rows],
        tracks=np.unique(full.tracks[rows], return_inverse=True)[1],
        photos=full.photos[rows],
        held_out=np.array([photo.name in HELD_OUT for photo in PHOTOS])[full.photos[rows]],
    )


def credits_page(sample: Sample) -> str:
    page = CREDITS.format(
        file=SAMPLE_FILE,
        rows=len(sample.tracks),
        tracks=sample.tracks.max() + 1,
        opencv=cv2.__version__,
        skimage=version("scikit-image"),
    )
    for number, photo in enumerate(PHOTOS):
        use = "held out" if photo.name in HELD_OUT else "training"
        rows = np.count_nonzero(sample.photos == number)
        credit = f"{photo.name} | {photo.author} | {photo.licence}"
        page += f"| {number} | {credit} | {use} | {rows:,} |\n"
    return page


def main() -> None:
    parser = argparse.ArgumentParser(description="Rebuild the demo's sample of SIFT tracks.")
    parser.add_argument("folder", nargs="?", type=Path, default=FOLDER)
    folder = parser.parse_args().folder

    full = make_tracks([photo.read() for photo in PHOTOS], random_state=SEED)
    sample = subsample(full, np.random.default_rng(SEED))
    archive = io.BytesIO()
    np.savez_compressed(archive, **vars(sample))
    content = archive.getvalue()
    if len(content) > MAX_BYTES:
        raise SystemExit(f"{len(content):,} bytes is over {MAX_BYTES:,}. Lower TRACKS_PER_PHOTO.")
    folder.mkdir(parents=True, exist_ok=True)
    write_bytes(folder / SAMPLE_FILE, content)
    write_bytes(folder / "CREDITS.md", credits_page(sample).encode())
    print(f"Kept {len(sample.tracks):,} of {len(full.tracks):,} rows, in {len(content):,} bytes.")


if __name__ == "__main__":
    main()
