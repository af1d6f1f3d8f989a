"""The time from pixels to codes, by stage and beside ORB and SIFT, at two sizes of photo."""

from collections.abc import Iterator, Sequence
from itertools import cycle
from pathlib import Path
from statistics import fmean

import numpy as np
import PIL.Image
import PIL.ImageOps

import halfhash
from benchmarks.common.reporting import markdown_table
from halfhash._photos import read_photo
from halfhash._pixels import Image, to_grey
from halfhash.bindings import STAGES
from halfhash.evaluation import N_KEYPOINTS, ExtractionTime, find_pairs, time_extraction

MODEL = "pixels-256"
WIDTH, HEIGHT = 800, 640
# Ten times the pixels, in the same shape.
LARGE_WIDTH, LARGE_HEIGHT = 2530, 2024
N_PHOTOS = 5
ROUNDS, LARGE_ROUNDS = 5, 3


def report(data: Path) -> str:
    photos = _photos(data / "oxford")
    colour = list(photos.values())
    grey = [to_grey(photo) for photo in colour]
    large = [_mosaic(grey)]
    model = halfhash.load(MODEL)
    rows = []
    for layout, images, n_keypoints, n_rounds in (
        ("grey", grey, N_KEYPOINTS, ROUNDS),
        ("RGB", colour, N_KEYPOINTS, ROUNDS),
        ("grey", large, N_KEYPOINTS, LARGE_ROUNDS),
        ("grey", large, 10 * N_KEYPOINTS, LARGE_ROUNDS),
    ):
        times = [time_extraction(model, image, n_keypoints, n_rounds) for image in images]
        case = f"{times[0].width:,} x {times[0].height:,} {layout}, {n_keypoints:,} keypoints"
        rows += [["" if place else case, *row] for place, row in enumerate(_rows(times))]
    speed_ups = (f"Speed-up over {peer.name}" for peer in times[0].peers)
    heading = ["Case", "Call", *map(str.title, STAGES), "Total, ms", *speed_ups]
    return (
        f"{markdown_table(heading, rows)}\n\n"
        f"`{MODEL}` and OpenCV {times[0].opencv}, on the first images of {', '.join(photos)}."
    )


def _photos(sequences: Path) -> dict[str, Image]:
    """The first image of a few sequences, as RGB, cropped and scaled to the size that is timed."""
    firsts = {pair.sequence: pair.first for pair in find_pairs(sequences)}
    opened = {name: PIL.Image.fromarray(read_photo(path)) for name, path in firsts.items()}
    # Enlarging a photo smooths away its corners, so those that need none come first.
    names = sorted(opened, key=lambda n: opened[n].width < WIDTH or opened[n].height < HEIGHT)
    return {
        name: np.array(PIL.ImageOps.fit(opened[name].convert("RGB"), (WIDTH, HEIGHT)))
        for name in names[:N_PHOTOS]
    }


def _mosaic(photos: Sequence[Image]) -> Image:
    """Tiles keep the detail per pixel, which enlarging one photo would lose."""
    tiles = cycle(photos)
    rows = [
        [next(tiles) for _ in range(0, LARGE_WIDTH, WIDTH)] for _ in range(0, LARGE_HEIGHT, HEIGHT)
    ]
    return np.block(rows)[:LARGE_HEIGHT, :LARGE_WIDTH].copy()


def _rows(times: Sequence[ExtractionTime]) -> Iterator[list[str]]:
    """Each figure is the mean over the photos of their best times."""
    peers = list(zip(*(time.peers for time in times), strict=True))
    peer_ms = {runs[0].name: fmean(run.total_ms for run in runs) for runs in peers}
    no_stages = [""] * len(STAGES)

    def whole(milliseconds: float) -> list[str]:
        return [f"{milliseconds:.2f}", *(f"{ms / milliseconds:.1f}x" for ms in peer_ms.values())]

    for runs in zip(*(time.kernels for time in times), strict=True):
        stages = (f"{fmean(run.stages_ms[stage] for run in runs):.2f}" for stage in STAGES)
        yield [f"C, `{runs[0].name}`", *stages, *whole(fmean(run.total_ms for run in runs))]
    yield ["`halfhash.extract`", *no_stages, *whole(fmean(time.python.total_ms for time in times))]
    for name, milliseconds in peer_ms.items():
        yield [name, *no_stages, f"{milliseconds:.2f}", *[""] * len(peer_ms)]
