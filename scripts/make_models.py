"""Rebuild the bundled SIFT models from the freely licensed training photos.

usage: python scripts/make_models.py [FOLDER]

It needs the `dev` extra, and Debian's packages of photos: see photos.py. SIFT's rounding depends on
OpenCV's version and on the CPU, so another machine makes equally good models with other bits.
A released model never changes, so these go to build/models and do not replace the bundled ones.
To ship a better one, copy it to src/halfhash/models under a new name, with its credits.
"""

import argparse
from pathlib import Path

import cv2
from bundling import FOLDER, credits_table, save_prefixes
from photos import Photo, training_photos

import halfhash
from halfhash._files import write_bytes
from halfhash.data import Tracks, ViewSettings, make_tracks

LENGTHS = (64, 128, 256)
# Chosen on the sequences that validation.py writes.
MAX_SIDE = 640
VIEWS = ViewSettings(n_views=10, max_keypoints=1000)
N_TRIPLETS = 100_000
SEED = 0

CREDITS = """\
## sift-64, sift-128 and sift-256

A model is a list of pairs of SIFT bins to compare. It holds no pixels and no descriptors.
`make models` chose the pairs from {rows:,} descriptors in {tracks:,} tracks, which OpenCV {opencv}
found in random views of these {photos} photos.
Each licence is that of the photo, as its package states it.

"""


def credits_page(photos: list[Photo], tracks: Tracks) -> str:
    page = CREDITS.format(
        rows=len(tracks.tracks),
        tracks=tracks.tracks.max() + 1,
        opencv=cv2.__version__,
        photos=len(photos),
    )
    return page + credits_table(photos)


def main() -> None:
    parser = argparse.ArgumentParser(description="Rebuild the bundled SIFT models.")
    parser.add_argument("folder", nargs="?", type=Path, default=FOLDER)
    folder = parser.parse_args().folder

    photos = training_photos()
    tracks = make_tracks([photo.read(MAX_SIDE) for photo in photos], VIEWS, random_state=SEED)
    longest = halfhash.train(
        tracks.descriptors, tracks.tracks, "half-rank", max(LENGTHS), SEED, n_triplets=N_TRIPLETS
    )
    save_prefixes(longest, "sift", LENGTHS, folder)
    write_bytes(folder / "CREDITS-sift.md", credits_page(photos, tracks).encode())


if __name__ == "__main__":
    main()
