"""The part of `halfhash demo` that finds a picture in a frame."""

from dataclasses import dataclass
from functools import partial
from timeit import repeat

import numpy as np
import PIL.Image
import PIL.ImageDraw
import PIL.ImageFilter
import PIL.ImageOps

from halfhash._files import write_bytes
from halfhash._pixels import Image
from halfhash.bindings import Gallery
from halfhash.cli._demo_photos import as_jpeg, warp
from halfhash.data import SAMPLE_PHOTO
from halfhash.evaluation import Panel, draw_sightings
from halfhash.export import textured_frame

_FRAME_SIZE = 800, 600
# With pixel corners at whole numbers, as Pillow has them.
_PICTURE_TO_FRAME = np.array([[0.74, -0.11, 190], [0.19, 0.56, 70], [0.00034, -0.00006, 1]])
_COVER = 400, 360, 640, 600


@dataclass(frozen=True)
class Recognition:
    """The frame is rendered, so `corner_error`, the largest of the four in pixels, is known."""

    name: str
    width: int
    height: int
    inliers: int
    corner_error: float
    find_ms: float
    gallery_bytes: int


def find_sample_photo(gallery_file: str, frame_file: str, picture: str) -> Recognition:
    """Write a gallery of the bundled photo, a frame that shows it, and its outline in that."""
    gallery = Gallery()
    gallery.add(SAMPLE_PHOTO.stem, SAMPLE_PHOTO)
    gallery.save(gallery_file)
    content, frame = _render_frame()
    write_bytes(frame_file, content)
    (sighting,) = gallery.find(frame)
    draw_sightings(picture, [Panel(frame, _FRAME_SIZE, "A rendered frame")], [[sighting]])

    width, height = sighting.size
    truth = [[0, 0, 1], [width, 0, 1], [width, height, 1], [0, height, 1]] @ _PICTURE_TO_FRAME.T
    errors = np.hypot(*(truth[:, :2] / truth[:, 2:] - 0.5 - sighting.corners).T)
    return Recognition(
        sighting.name,
        *_FRAME_SIZE,
        inliers=sighting.inliers,
        corner_error=float(errors.max()),
        find_ms=1e3 * min(repeat(partial(gallery.find, frame), number=1)),
        gallery_bytes=len(gallery.to_bytes()),
    )


def _render_frame() -> tuple[bytes, Image]:
    """The photo on a busy wall: tilted, partly covered and blurred."""
    wall = PIL.Image.fromarray(textured_frame()).resize(_FRAME_SIZE)
    scene = PIL.ImageOps.colorize(wall, "#3a3028", "#d8ccb8")
    with PIL.Image.open(SAMPLE_PHOTO) as photo:
        poster = warp(photo.convert("RGBA"), np.linalg.inv(_PICTURE_TO_FRAME), _FRAME_SIZE)
    scene.paste(poster, mask=poster)
    PIL.ImageDraw.Draw(scene).ellipse(_COVER, "#7a2e2e")
    return as_jpeg(scene.filter(PIL.ImageFilter.GaussianBlur(0.8)))
