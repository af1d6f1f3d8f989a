"""Synthetic views of a photo: a random homography, then blur, gamma, noise and JPEG."""

import math
from dataclasses import dataclass

import numpy as np

from halfhash._pixels import Image, through_jpeg
from halfhash.data._keypoints import Keypoints
from halfhash.data._tracks.extractors import Extractor
from halfhash.data._tracks.imaging import PILLOW, Floats, Imaging

# How many pixels a descriptor is taken to reach, if its keypoint has no size.
_UNKNOWN_REACH = 16


@dataclass(frozen=True)
class ViewSettings:
    """How many views to make, and how much they differ.

    Attributes
    ----------
    n_views
        Views of each photo. The first is the photo itself.
    max_keypoints
        The strongest keypoints to keep in each view.
    min_scale, max_scale
        Zoom.
    max_rotation
        In degrees, either way.
    max_tilt
        Foreshortening: one direction shrinks by up to this factor.
    max_perspective
        The fraction by which the depth of a corner may differ from that of the centre.
    max_blur, max_noise
        Standard deviations, in pixels and in grey levels.
    max_gamma
        The exponent lies between this and its inverse.
    min_jpeg_quality
        From 1 to 100.
    """

    n_views: int = 16
    max_keypoints: int = 2000
    min_scale: float = 0.6
    max_scale: float = 1.3
    max_rotation: float = 180
    max_tilt: float = 2.0
    max_perspective: float = 0.15
    max_blur: float = 1.5
    max_gamma: float = 1.6
    max_noise: float = 4.0
    min_jpeg_quality: int = 30

    def __post_init__(self) -> None:
        bounds = {
            "n_views": (1, math.inf),
            "max_keypoints": (1, math.inf),
            "max_scale": (0.1, 4),
            "min_scale": (0.1, self.max_scale),
            "max_rotation": (0, 180),
            "max_tilt": (1, 8),
            "max_perspective": (0, 0.5),
            "max_blur": (0, 20),
            "max_gamma": (1, 10),
            "max_noise": (0, 255),
            "min_jpeg_quality": (1, 100),
        }
        for name, (low, high) in bounds.items():
            if not low <= getattr(self, name) <= high:
                raise ValueError(f"{name} is {getattr(self, name)}. Give from {low} to {high}.")


def random_view(
    photo: Image, settings: ViewSettings, rng: np.random.Generator, imaging: Imaging = PILLOW
) -> tuple[Image, Floats]:
    """A view that holds the whole photo, and the homography from the photo's pixels to its own."""
    homography = _random_homography(photo, settings, rng)
    return _degrade(warp(photo, homography, imaging), settings, rng, imaging), homography


def warp(photo: Image, homography: Floats, imaging: Imaging) -> Image:
    """Warp with supersampling and then average, so that shrinking does not alias."""
    corners = _corners(photo)
    width, height = np.ceil(_project(homography, corners).max(axis=0) + 0.5).astype(int).tolist()
    min_scale = np.linalg.svd(_jacobians(homography, corners), compute_uv=False).min()
    return imaging.warp(photo, homography, width, height, math.ceil(1 / min_scale))


def keypoints_in_photo(
    photo: Image, view: Image, homography: Floats, extractor: Extractor, n_keypoints: int
) -> Keypoints:
    """Detect keypoints in a view, and give their positions, angles and sizes in the photo.

    A keypoint whose descriptor reaches past the photo's edge is dropped.
    """
    found = extractor.detect(view, n_keypoints)
    margin = _distance_inside(_project(homography, _corners(photo)), found.points)
    found = found[margin >= np.nan_to_num(extractor.reach * found.sizes, nan=_UNKNOWN_REACH)][
        :n_keypoints
    ]
    points = _project(np.linalg.inv(homography).astype(np.float64), found.points)
    jacobians = _jacobians(homography, points)
    # The angle is that of a gradient, and a gradient goes back through the Jacobian's transpose.
    x, y = np.einsum("nij,in->jn", jacobians, [np.cos(found.angles), np.sin(found.angles)])
    sizes = found.sizes / np.sqrt(np.linalg.det(jacobians))
    return Keypoints(points, np.arctan2(y, x), sizes, found.descriptors)


def _random_homography(photo: Image, settings: ViewSettings, rng: np.random.Generator) -> Floats:
    scale = _log_uniform(rng, settings.min_scale, settings.max_scale)
    tilt = _log_uniform(rng, 1, settings.max_tilt)
    tilt_angle, angle = rng.uniform(0, math.tau, 2)
    if settings.max_rotation < 180:
        angle = (angle / math.pi - 1) * math.radians(settings.max_rotation) - tilt_angle
    tilt_axis, rotation = _rotation(tilt_angle), _rotation(angle)
    corners = _corners(photo)
    centre = corners.mean(axis=0)
    # Depth changes along the direction that is foreshortened, as on a real tilted plane.
    slope = rng.uniform(0, settings.max_perspective) / np.linalg.norm(corners[0] - centre)
    projection = np.array([[scale, 0, 0], [0, scale / tilt, 0], [0, slope, 1]])
    centred = rotation @ projection @ tilt_axis @ _translation(-centre)
    placed: Floats = _translation(-0.5 - _project(centred, corners).min(axis=0)) @ centred
    return placed


def _degrade(
    view: Image, settings: ViewSettings, rng: np.random.Generator, imaging: Imaging
) -> Image:
    """Apply random blur, gamma, noise and JPEG compression."""
    blur = rng.uniform(0, settings.max_blur)
    gamma = _log_uniform(rng, 1 / settings.max_gamma, settings.max_gamma)
    noise = rng.uniform(0, settings.max_noise)
    quality = int(rng.integers(settings.min_jpeg_quality, 100, endpoint=True))

    levels = view.astype(imaging.float_type) / 255
    if blur > 0:
        levels = imaging.blur(levels, blur)
    levels = 255 * levels**gamma + noise * rng.standard_normal(view.shape, imaging.float_type)
    grey = np.rint(levels).clip(0, 255).astype(np.uint8)
    return through_jpeg(grey, quality)


def _log_uniform(rng: np.random.Generator, low: float, high: float) -> float:
    return math.exp(rng.uniform(math.log(low), math.log(high)))


def _rotation(angle: float) -> Floats:
    cos, sin = math.cos(angle), math.sin(angle)
    return np.array([[cos, -sin, 0], [sin, cos, 0], [0, 0, 1]])


def _translation(offset: Floats) -> Floats:
    return np.array([[1, 0, offset[0]], [0, 1, offset[1]], [0, 0, 1]])


def _corners(photo: Image) -> Floats:
    """Clockwise on the screen. Whole coordinates are the centres of pixels."""
    height, width = photo.shape
    right, bottom = width - 0.5, height - 0.5
    return np.array([[-0.5, -0.5], [right, -0.5], [right, bottom], [-0.5, bottom]])


def _depths(homography: Floats, points: Floats) -> Floats:
    return points @ homography[2:, :2].T + homography[2:, 2]


def _project(homography: Floats, points: Floats) -> Floats:
    return (points @ homography[:2, :2].T + homography[:2, 2]) / _depths(homography, points)


def _jacobians(homography: Floats, points: Floats) -> Floats:
    """The homography's 2 x 2 derivative at each point."""
    bend = _project(homography, points)[:, :, None] * homography[2, :2]
    return (homography[:2, :2] - bend) / _depths(homography, points)[:, :, None]


def _distance_inside(outline: Floats, points: Floats) -> Floats:
    """From each point to the nearest side of a convex, clockwise outline. Negative outside it."""
    sides = np.roll(outline, -1, axis=0) - outline
    inward = sides[:, ::-1] * [-1, 1] / np.linalg.norm(sides, axis=1, keepdims=True)
    distances: Floats = ((points[:, None] - outline) * inward).sum(axis=2).min(axis=1)
    return distances
