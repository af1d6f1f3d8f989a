"""The camera frame that the harness carries, and a picture to find in it."""

import warnings

import numpy as np
from numpy.typing import NDArray

from halfhash.bindings import Gallery

WIDTH, HEIGHT, N_KEYPOINTS = 320, 240, 300

_N_DISCS = 4000
_MIN_RADIUS, _MAX_RADIUS = 3, 60


def textured_frame() -> NDArray[np.uint8]:
    """Overlapping discs, with a lens's blur and a sensor's noise.

    This is the dead leaves model, which has the edges and corners of a photo at every scale. NumPy
    never changes the numbers of a RandomState, so the frame is always the same.
    """
    rng = np.random.RandomState(0)
    y, x = np.ogrid[: HEIGHT + 2, : WIDTH + 2]
    scene = np.full((HEIGHT + 2, WIDTH + 2), 128)
    # The share of discs with a radius above r falls as 1 / r^2.
    squares = np.minimum(_MIN_RADIUS**2 * _N_DISCS // np.arange(1, _N_DISCS + 1), _MAX_RADIUS**2)
    for square in rng.permutation(squares):
        row, column, grey = rng.randint([0, 0, 24], [HEIGHT + 2, WIDTH + 2, 232], dtype=np.int32)
        near = slice(max(0, row - _MAX_RADIUS), row + _MAX_RADIUS + 1)
        scene[near][(x - column) ** 2 <= square - (y[near] - row) ** 2] = grey
    scene = scene[:-2] + 2 * scene[1:-1] + scene[2:]
    scene = scene[:, :-2] + 2 * scene[:, 1:-1] + scene[:, 2:]
    noise = rng.randint(-3, 4, scene.shape, np.int32)
    return np.asarray(scene // 16 + noise, np.uint8)


def with_picture_from(gallery: Gallery, frame: NDArray[np.uint8]) -> Gallery:
    """A copy that also holds the middle of the frame, turned and enlarged.

    A gallery keeps no pixels to make a frame from, and a frame that shows none of its pictures
    would leave little to verify.
    """
    import PIL.Image

    height, width = frame.shape[:2]
    turned = PIL.Image.fromarray(frame).rotate(10, PIL.Image.Resampling.BICUBIC)
    middle = turned.crop((width // 8, height // 8, width - width // 8, height - height // 8))
    copy = Gallery.from_bytes(gallery.to_bytes())
    with warnings.catch_warnings(action="ignore"):  # They would name a picture of ours.
        copy.add("halfhash-bench", middle.resize((width, height)))
    return Gallery.from_bytes(copy.to_bytes())
