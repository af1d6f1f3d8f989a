"""Rendered views with known corners: how exact a sighting is, and how hard a view can be."""

from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from benchmarks.common.reporting import markdown_table
from benchmarks.gallery.photos import FRAME, Split, mosaic, split
from halfhash._pixels import Image

Points = NDArray[np.float64]

N_VIEWS = 72
FOCAL_LENGTH = 600
NOISE = 2  # grey levels
SUPERSAMPLING = 2


class View(NamedTuple):
    side: float = 360  # the picture's longer one, in the frame's pixels
    tilt: float = 20  # degrees
    blur: float = 0.5  # the Gaussian's standard deviation, in pixels
    light: float = 1
    cover: float = 0


SWEEPS = {
    "side": ("Longer side, in pixels", "g", [60, 80, 100, 140, 200, 600, 900, 1300, 1800]),
    "tilt": ("Tilt, in degrees", "g", [0, 30, 40, 50, 55, 60, 65, 70, 75]),
    "blur": ("Gaussian blur, in pixels", "g", [1, 2, 3, 4, 6, 8, 10, 12, 16]),
    "light": ("Light", ".0%", [0.5, 0.3, 0.2, 0.1, 0.07, 0.05, 0.03, 0.02, 0.01]),
    "cover": ("Covered", ".0%", [0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.85, 0.9]),
}


def _outline(width: float, height: float) -> Points:
    return np.array([[0, 0], [width, 0], [width, height], [0, height]]) - 0.5


def _corners(shape: tuple[int, ...], view: View, rng: np.random.Generator) -> Points:
    """Through a pinhole camera, with the picture turned by any angle and tilted about any axis."""
    flat = _outline(*shape[::-1])
    flat = np.c_[(flat - flat.mean(axis=0)) / max(shape), np.zeros(4)]
    turn, axis = rng.uniform(0, 2 * np.pi, 2)
    tilt = np.radians(view.tilt) * np.array([np.cos(axis), np.sin(axis), 0])
    rotation = cv2.Rodrigues(tilt)[0] @ cv2.Rodrigues(np.array([0, 0, turn]))[0]
    # A view that fills the frame is zoomed, so that no corner comes near the camera.
    distance = max(FOCAL_LENGTH / view.side, 1.5)
    points = flat @ rotation.T + [0, 0, distance]
    return view.side * distance * points[:, :2] / points[:, 2:] + rng.uniform(0.45, 0.55, 2) * FRAME


def _drawn(picture: Image, corners: Points, background: Image) -> Image:
    """Drawn larger and then shrunk, as a sensor averages the light on each pixel."""
    large = (corners + 0.5) * SUPERSAMPLING - 0.5
    if (zoom := np.sqrt(cv2.contourArea(np.float32(large)) / picture.size)) < 1:
        size = np.rint(zoom * np.array(picture.shape[::-1])).astype(int)
        picture = cv2.resize(picture, size, interpolation=cv2.INTER_AREA)
    matrix = cv2.getPerspectiveTransform(*np.float32([_outline(*picture.shape[::-1]), large]))
    canvas = cv2.resize(background, None, fx=SUPERSAMPLING, fy=SUPERSAMPLING)
    cv2.warpPerspective(
        picture, matrix, canvas.shape[::-1], canvas, borderMode=cv2.BORDER_TRANSPARENT
    )
    return cv2.resize(canvas, FRAME, interpolation=cv2.INTER_AREA)


def _frame(
    photos: Split, picture: Image, view: View, rng: np.random.Generator
) -> tuple[Image, Points]:
    corners, picture = _corners(picture.shape, view, rng), picture.copy()
    turned = np.rot90(picture, rng.integers(4))
    clutter = cv2.resize(mosaic(photos.unrelated, FRAME, rng), turned.shape[::-1])
    n_covered = round(view.cover * len(turned))
    turned[:n_covered] = clutter[:n_covered]
    sharp = _drawn(picture, corners, mosaic(photos.unrelated, FRAME, rng))
    frame = view.light * cv2.GaussianBlur(np.float32(sharp), (0, 0), view.blur)
    frame += NOISE * rng.standard_normal(frame.shape, np.float32)
    return np.rint(frame).clip(0, 255).astype(np.uint8), corners


def _errors(photos: Split, view: View, n_views: int) -> list[float]:
    """The mean distance of the four corners from the truth, for each view that is found."""
    rng, errors = np.random.default_rng(0), []
    for at in range(n_views):
        name, picture = photos.flat[at % len(photos.flat)]
        frame, corners = _frame(photos, picture, view, rng)
        if (seen := photos.gallery.find(frame)) and seen[0].name == name:
            errors.append(float(np.linalg.norm(seen[0].corners - corners, axis=1).mean()))
    return errors


def _sweep(photos: Split, field: str) -> str:
    title, style, values = SWEEPS[field]
    errors = [_errors(photos, View(**{field: value}), N_VIEWS) for value in values]
    return markdown_table(
        [title, *(format(value, style) for value in values)],
        [
            ["Found", *(f"{len(each) / N_VIEWS:.2f}" for each in errors)],
            ["Median error", *(f"{np.median(each):.1f}" if each else "" for each in errors)],
        ],
    )


def report(data: Path) -> str:
    photos, usual, n_views = split(data), View(), 5 * N_VIEWS
    errors = _errors(photos, usual, n_views)
    median, ninth_decile = np.percentile(errors, [50, 90])
    summary = (
        f"Of {n_views} usual views, {len(errors)} are found. Their median corner error is "
        f"{median:.2f} pixels, and nine in ten are within {ninth_decile:.2f}. The error is the "
        "mean distance of the four corners from the truth.\n\n"
        f"A view shows one of {len(photos.flat)} covers and paintings, in a gallery of "
        f"{len(photos.gallery):,}. It lies at any angle on a mosaic of other photos, in a frame of "
        f"{FRAME[0]} x {FRAME[1]} with noise of {NOISE} grey levels. Usually its longer side is "
        f"{usual.side} pixels, its tilt {usual.tilt} degrees and its blur {usual.blur} pixels. "
        f"Each table changes one thing, with {N_VIEWS} views for each value. Less light leaves "
        "the noise as it is, and a cover is a mosaic that comes in from one side."
    )
    return "\n\n".join([summary, *(_sweep(photos, field) for field in SWEEPS)])
