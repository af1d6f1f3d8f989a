"""Write validation sequences in the HPatches layout, one from each validation photo.

usage: python scripts/validation.py [FOLDER]

Image 1 is the photo, and images 2 to 6 show more and more of one change. They come from a camera
model that shares no code with the training views, so that a setting cannot win here merely by
fitting those. Every scene is flat, and all the images of a sequence share the photo's own grain.

Score a model on them with `halfhash evaluate MODEL --sequences build/validation`. The training seed
alone can move the score of 64 bits by 0.004, so compare settings over several seeds.
"""

import argparse
from collections.abc import Callable
from dataclasses import dataclass
from itertools import cycle
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray
from photos import validation_photos

from halfhash._files import replacing, write_bytes
from halfhash._pixels import Image, through_jpeg

FOLDER = Path(__file__).resolve().parent.parent / "build/validation"
SIDE = 900
OVERSAMPLING = 3
DISPLAY_GAMMA = 2.2
# A small sensor's full-well capacity and read noise, in electrons.
FULL_WELL = 3000
READ_NOISE = 3


@dataclass(frozen=True)
class Shot:
    """Angles are in degrees, and the radius of defocus is in pixels."""

    yaw: float = 0
    roll: float = 0
    zoom: float = 1
    defocus: float = 0
    exposure: float = 1
    jpeg_quality: int = 95


# Each takes a step from 1 to 5.
CHANGES: dict[str, Callable[[int], Shot]] = {
    "viewpoint": lambda step: Shot(yaw=18 + 10 * step, roll=6 * step),
    "zoom": lambda step: Shot(yaw=15, roll=33 * step, zoom=0.75**step),
    "blur": lambda step: Shot(defocus=1 + 1.5 * step),
    "light": lambda step: Shot(exposure=0.42**step, defocus=0.5 * step),
    "jpeg": lambda step: Shot(jpeg_quality=(30, 15, 8, 4, 2)[step - 1]),
}
ORDER = ("viewpoint", "zoom", "blur", "viewpoint", "light", "zoom", "jpeg")


def homography(shape: tuple[int, ...], shot: Shot, rng: np.random.Generator) -> NDArray[np.float64]:
    """Map the photo to a hand-held pinhole camera that circles the photo's centre."""
    height, width = shape
    focal = 1.5 * max(shape)
    x, y = (width - 1) / 2, (height - 1) / 2
    pitch, yaw, roll = np.radians(rng.normal([0, shot.yaw, shot.roll], 2))
    tilt, spin = (cv2.Rodrigues(np.array(axis))[0] for axis in ([pitch, yaw, 0], [0, 0, roll]))
    pose = np.column_stack([(spin @ tilt)[:, :2], [*rng.normal(0, 8, 2), focal]])
    lens = np.array([[focal * shot.zoom, 0, x], [0, focal * shot.zoom, y], [0, 0, 1]])
    matrix: NDArray[np.float64] = lens @ pose @ np.array([[1, 0, -x], [0, 1, -y], [0, 0, 1]])
    return matrix / matrix[2, 2]


def render(
    photo: Image, matrix: NDArray[np.float64], shot: Shot, rng: np.random.Generator
) -> Image:
    """Optics and noise act on linear light. The background around the photo is plain."""
    light = (photo.astype(np.float32) / 255) ** DISPLAY_GAMMA
    size = np.array(photo.shape[::-1])
    shift = (OVERSAMPLING - 1) / 2
    supersampled = (
        np.array([[OVERSAMPLING, 0, shift], [0, OVERSAMPLING, shift], [0, 0, 1]]) @ matrix
    )
    light = cv2.warpPerspective(
        light, supersampled, (OVERSAMPLING * size).tolist(), borderValue=float(light.mean())
    )
    light = cv2.resize(light, size.tolist(), interpolation=cv2.INTER_AREA)
    radius = int(shot.defocus) + 1
    disc = (
        shot.defocus + 0.5 - np.hypot(*np.mgrid[-radius : radius + 1, -radius : radius + 1])
    ).clip(0, 1)
    light = cv2.filter2D(light, -1, disc / disc.sum()).clip(0)
    electrons = rng.poisson(light * shot.exposure * FULL_WELL) + rng.normal(
        0, READ_NOISE, light.shape
    )
    # The camera's gain makes up for half of the lost stops.
    levels = (electrons / (FULL_WELL * shot.exposure**0.5)).clip(0, 1) ** (1 / DISPLAY_GAMMA)
    grey = np.rint(255 * levels).astype(np.uint8)
    return through_jpeg(grey, shot.jpeg_quality)


def write_sequence(folder: Path, photo: Image, change: str, rng: np.random.Generator) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    images = [render(photo, np.eye(3), Shot(), rng)]
    for step in range(1, 6):
        shot = CHANGES[change](step)
        matrix = homography(photo.shape, shot, rng)
        images.append(render(photo, matrix, shot, rng))
        with replacing(folder / f"H_1_{step + 1}") as file:
            np.savetxt(file, matrix)
    for number, image in enumerate(images, 1):
        ppm = cv2.imencode(".ppm", cv2.cvtColor(image, cv2.COLOR_GRAY2BGR))[1]
        write_bytes(folder / f"{number}.ppm", ppm.tobytes())


def main() -> None:
    parser = argparse.ArgumentParser(description="Write the validation sequences.")
    parser.add_argument("folder", nargs="?", type=Path, default=FOLDER)
    folder = parser.parse_args().folder
    photos = validation_photos()
    for seed, (photo, change) in enumerate(zip(photos, cycle(ORDER))):
        name = f"{change}_{Path(photo.name).stem.lower()}"
        write_sequence(folder / name, photo.read(SIDE), change, np.random.default_rng(seed))
    print(f"Wrote {len(photos)} sequences to {folder}.")


if __name__ == "__main__":
    main()
