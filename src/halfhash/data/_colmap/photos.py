"""A photo's keypoints and camera, by COLMAP's conventions."""

import math
from dataclasses import dataclass
from numbers import Real
from pathlib import Path
from typing import Any

from halfhash._photos import as_stored, read_exif
from halfhash._pixels import Image
from halfhash.bindings import Model, extract
from halfhash.data._colmap.pairs import Spill, Spilled

_MAKE, _MODEL = 0x010F, 0x0110
_FOCAL_MM, _FOCAL_35MM = 0x920A, 0xA405
_RECORDED_WIDTH, _RECORDED_HEIGHT = 0xA002, 0xA003
_SENSOR_RESOLUTION, _SENSOR_UNIT = 0xA20E, 0xA210
_INCH = 2
_UNIT_MM = {_INCH: 25.4, 3: 10, 4: 1, 5: 0.001}
_DIAGONAL_35MM = 43.27
# COLMAP's guess at an unknown focal length, in longer sides.
_DEFAULT_FOCAL = 1.2


@dataclass(frozen=True)
class Camera:
    """Photos with equal cameras share their parameters. The focal length is in pixels."""

    identity: object
    width: int
    height: int
    focal_length: float
    is_focal_known: bool


@dataclass(frozen=True)
class Photo:
    camera: Camera
    points: Spilled
    codes: Spilled


def describe_photo(
    file: Path, upright: Image, *, model: Model, n_keypoints: int, single_camera: bool, spill: Spill
) -> Photo:
    exif = read_exif(file)
    # COLMAP ignores the EXIF orientation.
    image = as_stored(upright, exif)
    height, width = image.shape[:2]
    focal_length = _focal_length(exif, width, height)
    identity: object = file
    if single_camera:
        identity = None
    elif _MAKE in exif and _MODEL in exif and (_FOCAL_MM in exif or _FOCAL_35MM in exif):
        identity = str(exif[_MAKE]), str(exif[_MODEL]), _positive(exif, _FOCAL_MM)
    guess = _DEFAULT_FOCAL * max(width, height)
    camera = Camera(identity, width, height, focal_length or guess, focal_length > 0)
    keypoints = extract(image, model, n_keypoints)
    # COLMAP puts the centre of the first pixel at (0.5, 0.5).
    return Photo(camera, spill(keypoints.points + 0.5), spill(keypoints.codes))


def _focal_length(exif: dict[int, Any], width: int, height: int) -> float:
    """In pixels, or 0 if the tags do not give it."""
    if equivalent := _positive(exif, _FOCAL_35MM):
        return equivalent / _DIAGONAL_35MM * math.hypot(width, height)
    unit = _UNIT_MM.get(int(_positive(exif, _SENSOR_UNIT)) or _INCH, math.inf)
    # The resolution is that of the photo as it was taken, which may since have been shrunk.
    recorded = max(_positive(exif, _RECORDED_WIDTH), _positive(exif, _RECORDED_HEIGHT))
    zoom = max(width, height) / recorded if recorded else 1
    return _positive(exif, _FOCAL_MM) * _positive(exif, _SENSOR_RESOLUTION) / unit * zoom


def _positive(exif: dict[int, Any], tag: int) -> float:
    """Cameras write 0 or 0/0 for a value that they do not know."""
    value = exif.get(tag)
    return float(value) if isinstance(value, Real) and 0 < float(value) < math.inf else 0
