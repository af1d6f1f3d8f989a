"""Phone photos of covers, paintings and streets, against a gallery of 1,000 pictures."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import cv2
import numpy as np

import halfhash
from benchmarks.common.reporting import markdown_table
from benchmarks.gallery.photos import (
    KINDS,
    Photo,
    read,
    saved_gallery,
    usual_gallery,
    usual_pictures,
)
from benchmarks.gallery.timing import N_ROUNDS, median_milliseconds
from halfhash.bindings._native.gallery import FIND_STAGES

ORB = "OpenCV's ORB, only extracting 1,000 keypoints"


def found_and_wrong(gallery: halfhash.Gallery, photos: Sequence[Photo]) -> tuple[int, int]:
    """How many photos have their own picture as the first sighting, and how many another."""
    firsts = [one.name == name for name, pixels in photos for one in gallery.find(pixels)[:1]]
    return sum(firsts), len(firsts) - sum(firsts)


def _scores(data: Path) -> str:
    gallery, lines = usual_gallery(data), []
    for kind, title in KINDS.items():
        photos = [photo for photo in read(data, "photos") if photo.kind == kind]
        found, wrong = found_and_wrong(gallery, photos)
        strangers = saved_gallery(one for one in usual_pictures(data) if one.kind != kind)
        false = sum(bool(strangers.find(photo.pixels)) for photo in photos)
        lines.append([title, len(photos), f"{found / len(photos):.3f}", wrong, false])
    size = len(gallery.to_bytes()) / len(gallery) / 1000
    return (
        f"{markdown_table(['', 'Photos', 'Found', 'Wrong', 'False'], lines)}\n\n"
        f"The gallery has {len(gallery):,} pictures, and its file takes {size:.2f} kB for each. A "
        "photo is found if its first sighting is the right picture, and wrong if it is another. "
        "It is false if it gives any sighting in a gallery that has no picture of its kind."
    )


def _times(data: Path) -> str:
    gallery, photos, orb = usual_gallery(data), read(data, "photos"), cv2.ORB_create(1000)
    calls = {
        **{s: partial(gallery._native.find, bgr=False, last_stage=s) for s in FIND_STAGES[:-1]},
        FIND_STAGES[-1]: gallery.find,
        ORB: partial(orb.detectAndCompute, mask=None),
    }
    *ends, peer = median_milliseconds(calls, photos).values()
    stages = zip(FIND_STAGES, np.diff(ends, prepend=0), strict=True)
    parts = {ORB: peer, "`Gallery.find`": ends[-1], **{f"of which {s}": ms for s, ms in stages}}
    lines = [[name, f"{ms:.2f}", f"{ms / peer:.2f}"] for name, ms in parts.items()]
    return (
        f"{markdown_table(['', 'ms', 'Time / ORB'], lines)}\n\n"
        f"The median over the {len(photos)} grey photos of the best of {N_ROUNDS} CPU times. A "
        "stage's time is the difference between calls that stop after it and before it."
    )


def report(data: Path) -> str:
    return f"{_scores(data)}\n\n{_times(data)}"
