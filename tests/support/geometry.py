"""Matches and camera views with a known truth."""

import cv2
import numpy as np

FRAME = np.array([640, 480])
CORNERS = np.array([(0, 0), (1, 0), (1, 1), (0, 1)]) * FRAME
CAMERA = np.array([[800, 0, 330], [0, 780, 235], [0, 0, 1.0]])
PICTURE = 400, 300


def transform(points, homography):
    mapped = np.c_[points, np.ones(len(points))] @ homography.T
    return mapped[:, :2] / mapped[:, 2:]


def corner_error(homography, truth, corners=CORNERS):
    return np.hypot(*(transform(corners, homography) - transform(corners, truth)).T).max()


def matches(count, share=1.0, noise=0.0, seed=0):
    """The points of both sides, with the right matches first, and the true homography."""
    rng = np.random.default_rng(seed)
    moved = CORNERS + rng.uniform(-0.2, 0.2, (4, 2)) * FRAME
    truth = cv2.getPerspectiveTransform(np.float32(CORNERS), np.float32(moved))
    a, b = rng.random((2, count, 2)) * FRAME
    n_right = round(share * count)
    b[:n_right] = transform(a[:n_right], truth) + noise * rng.normal(size=(n_right, 2))
    return a, b, truth


def rotation_of(tilt, direction=0, spin=0):
    """A spin about z, and then a tilt about an axis across it. All are in degrees."""
    tilt, direction, spin = np.radians([tilt, direction, spin])
    axis = np.array([np.cos(direction), np.sin(direction), 0])
    return cv2.Rodrigues(tilt * axis)[0] @ cv2.Rodrigues(np.array([0, 0, spin]))[0]


def on_picture(pixels, width):
    """Pixels of the picture as points in space, about its centre."""
    flat = (pixels - (np.array(PICTURE) - 1) / 2) * width / PICTURE[0]
    return np.c_[flat, np.zeros(len(flat))]


def homography_of(rotation, translation, width, camera=CAMERA):
    origin, right, down = on_picture(np.array([(0, 0), (1, 0), (0, 1)]), width) @ rotation.T
    homography = camera @ np.c_[right - origin, down - origin, origin + translation]
    return homography / homography[2, 2]


def degrees_between(first, second):
    return np.degrees(2 * np.arcsin(min(1, np.linalg.norm(first - second) / 8**0.5)))
