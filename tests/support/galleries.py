"""Seeded pictures for tests of the gallery, and frames that show them at known places."""

import functools

import cv2
import numpy as np

import halfhash

FRAME = 640, 480
# Clockwise from the top left: a view from the side, and a little turned.
SLANTED = np.array([[190, 90], [470, 130], [440, 380], [150, 340]], np.float64)


@functools.cache
def picture(seed, width=320, height=240):
    """Overlapping triangles and discs of many sizes, like no other seed's."""
    rng, pixels = np.random.default_rng(seed), np.full((height, width), 128, np.uint8)
    for size in np.sqrt(width * height) * np.geomspace(0.3, 0.025, 250):
        centre, grey = rng.random(2) * (width, height), int(rng.integers(256))
        if rng.random() < 0.3:
            cv2.circle(pixels, centre.astype(int), int(size / 2), grey, -1, cv2.LINE_AA)
        else:
            points = centre + size * rng.uniform(-1, 1, (3, 2))
            cv2.fillPoly(pixels, [points.astype(np.int32)], grey, cv2.LINE_AA)
    pixels.flags.writeable = False
    return pixels


def clutter(size=FRAME):
    return picture(10**6, *size)


def outline(image):
    """The outer corners, with pixel centres at whole numbers."""
    height, width = image.shape[:2]
    return np.array([[0, 0], [width, 0], [width, height], [0, height]]) - 0.5


def homography_to(image, corners):
    return cv2.getPerspectiveTransform(np.float32(outline(image)), np.float32(corners))


def shown(image, corners=SLANTED, background=None):
    """A frame with the image's outer corners at these places."""
    frame = (clutter() if background is None else background).copy()
    if (zoom := np.sqrt(cv2.contourArea(np.float32(corners)) / np.prod(image.shape[:2]))) < 0.7:
        image = cv2.resize(image, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)
    matrix, size = homography_to(image, corners), frame.shape[1::-1]
    return cv2.warpPerspective(image, matrix, size, frame, borderMode=cv2.BORDER_TRANSPARENT)


def gallery_of(seeds, **settings):
    """Each picture is named by its seed."""
    gallery = halfhash.Gallery(**settings)
    for seed in seeds:
        gallery.add(str(seed), picture(seed))
    return gallery


def names_in(gallery, frame):
    return [sighting.name for sighting in gallery.find(frame)]


def error_of(sighting, corners):
    """The distance of the worst corner."""
    return np.linalg.norm(sighting.corners - corners, axis=1).max()


def answer(gallery, frame):
    """All that `find` gives, in a form that `==` compares."""
    return [
        (one.name, one.inliers, one.size, one.corners.tolist(), one.homography.tolist())
        for one in gallery.find(frame)
    ]
