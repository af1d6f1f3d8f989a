"""Rebuild the bundled pixel models from the permissively licensed training photos.

usage: python scripts/make_pixel_models.py [FOLDER]

It needs the `dev` extra, and Debian's packages of photos: see photos.py. It uses no OpenCV.
A released model never changes, so these go to build/models and do not replace the bundled ones.
CREDITS-pixels.md, beside them, is their section of src/halfhash/models/CREDITS.md.
"""

import argparse
from importlib.metadata import version
from pathlib import Path

from bundling import FOLDER, credits_table, save_prefixes
from photos import training_photos

import halfhash
from halfhash._files import write_bytes
from halfhash._photos import read_grey
from halfhash._pixels import shrink
from halfhash.data import ViewSettings, make_tracks

LENGTHS = (128, 256)
MAX_SIDE = 700
VIEWS = ViewSettings(n_views=16, max_keypoints=1500, max_tilt=1.8)
N_TRIPLETS = 100_000
SEED = 0

CREDITS = """\
## pixels-128 and pixels-256

A model is a list of pairs of the front end's features to compare. It holds no pixels and no rows.
`make pixel-models` chose the pairs from {rows:,} rows in {tracks:,} tracks, found in random views
of these {photos} photos, with NumPy {numpy}, SciPy {scipy} and Pillow {pillow}.
Each licence is that of the photo, as its package states it.

{table}"""


def main() -> None:
    parser = argparse.ArgumentParser(description="Rebuild the bundled pixel models.")
    parser.add_argument("folder", nargs="?", type=Path, default=FOLDER)
    folder = parser.parse_args().folder

    photos = [photo for photo in training_photos() if photo.is_permissive]
    images = [shrink(read_grey(photo.path), MAX_SIDE) for photo in photos]
    tracks = make_tracks(images, VIEWS, extractor="pixels", random_state=SEED)
    longest = halfhash.train(
        tracks.descriptors,
        tracks.tracks,
        "half-rank",
        max(LENGTHS),
        SEED,
        extractor="pixels",
        n_triplets=N_TRIPLETS,
    )
    save_prefixes(longest, "pixels", LENGTHS, folder)
    page = CREDITS.format(
        rows=len(tracks.tracks),
        tracks=tracks.tracks.max() + 1,
        photos=len(photos),
        table=credits_table(photos),
        **{name: version(name) for name in ("numpy", "scipy", "pillow")},
    )
    write_bytes(folder / "CREDITS-pixels.md", page.encode())


if __name__ == "__main__":
    main()
