"""Points, sizes and angles against geometry that is known beforehand."""

import cv2
import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.datasets import load_sample_image

import halfhash


@pytest.fixture(scope="module")
def photo():
    return cv2.cvtColor(load_sample_image("china.jpg"), cv2.COLOR_RGB2GRAY)


def blob(x, y, sigma, height=100, slope=0, degrees=0):
    """A Gaussian spot, on a ground that brightens toward `degrees` from the x to the y axis."""
    down, across = np.indices((160, 200)) - np.reshape([y, x], (2, 1, 1))
    along = across * np.cos(np.radians(degrees)) + down * np.sin(np.radians(degrees))
    spot = height * np.exp(-(across**2 + down**2) / (2 * sigma**2))
    return np.rint(128 + spot + slope * along).clip(0, 255).astype(np.uint8)


def turn_between(a, b):
    return (b - a + 180) % 360 - 180


@pytest.mark.parametrize("height", [100, -100])
@pytest.mark.parametrize("sigma", [2, 3, 4.5, 7])
def test_a_blob_is_found_at_its_centre_with_a_size_in_proportion(sigma, height):
    centres = np.random.default_rng(0).uniform((80, 60), (120, 100), (12, 2))
    found = [halfhash.extract(blob(*centre, sigma, height), None, 1) for centre in centres]
    errors = np.vstack([keypoint.points for keypoint in found]) - centres
    sizes = np.hstack([keypoint.sizes for keypoint in found])
    ratios = sizes / sigma
    # A size is 11 pixels of the keypoint's level, so this is a fifth of such a pixel.
    assert (abs(errors).max(axis=1) < sizes / 55).all()
    assert abs(errors.mean(axis=0)).max() < 0.03 * sigma
    assert 5 < ratios.min() <= ratios.max() < 15


@pytest.mark.parametrize("degrees", [0, 20, 90, 135, 200, 270, 350])
def test_the_angle_points_uphill_as_in_opencv(degrees):
    image = blob(100.3, 80.6, 3, height=40, slope=4, degrees=degrees)
    ours = halfhash.extract(image, None)
    sifts = cv2.SIFT_create(contrastThreshold=0.01).detect(image)
    for points, angles in [
        (ours.points, ours.angles),
        ([k.pt for k in sifts], [k.angle for k in sifts]),
    ]:
        angle = angles[cdist([(100.3, 80.6)], points).argmin()]
        assert 0 <= angle < 360
        assert abs(turn_between(degrees, angle)) < 10


def assert_follows(photo, view, transform, degrees, zoom):
    """Matches must agree with the 2 x 3 transform, which turns from the x to the y axis."""
    a, b = halfhash.extract(photo), halfhash.extract(view)
    i, j = np.transpose(halfhash.match(a.codes, b.codes))[:2]
    errors = b.points[j] - (a.points[i] @ transform[:, :2].T + transform[:, 2])
    right = np.hypot(*errors.T) < 3
    turns = turn_between(a.angles[i] + degrees, b.angles[j])[right]
    assert right.sum() > 300 / max(zoom, 1) ** 2  # A zoom shows less of the photo.
    assert right.mean() > 0.8
    assert abs(np.median(errors[right], axis=0)).max() < 0.15
    assert abs(np.median(turns)) < 2
    assert np.median(abs(turns)) < 6
    # Sizes come in steps of 1.5.
    assert 0.8 < np.median((b.sizes[j] / a.sizes[i])[right]) / zoom < 1.25


@pytest.mark.parametrize("quarters", [1, 2, 3])
def test_keypoints_follow_a_quarter_turn(photo, quarters):
    bottom, right = np.subtract(photo.shape, 1)
    transform = {
        1: [[0, -1, bottom], [1, 0, 0]],
        2: [[-1, 0, right], [0, -1, bottom]],
        3: [[0, 1, 0], [-1, 0, right]],
    }[quarters]
    assert_follows(photo, np.rot90(photo, -quarters), np.array(transform), 90 * quarters, 1)


@pytest.mark.parametrize(("degrees", "zoom"), [(30, 1), (-45, 1.2), (160, 0.7), (0, 1.5), (75, 2)])
def test_keypoints_follow_a_turn_and_a_zoom(photo, degrees, zoom):
    transform = cv2.getRotationMatrix2D((250, 250), -degrees, zoom)
    view = cv2.warpAffine(photo, transform, photo.shape[::-1], flags=cv2.INTER_CUBIC)
    assert_follows(photo, view, transform, degrees, zoom)


@pytest.mark.parametrize(
    ("gain", "black", "share"), [(1 / 4, 0, 0.7), (1 / 4, 150, 0.7), (1 / 8, 0, 0.55)]
)
def test_a_dark_or_flat_frame_has_about_the_bright_ones_keypoints(photo, gain, black, share):
    bright = halfhash.extract(photo)
    dim = halfhash.extract(np.rint(gain * photo + black).astype(np.uint8))
    assert len(dim) == len(bright) == 1000
    assert np.mean(cdist(bright.points, dim.points).min(axis=1) < 1.5) > share
    i, j = np.transpose(halfhash.match(bright.codes, dim.codes))[:2]
    assert np.sum(np.hypot(*(bright.points[i] - dim.points[j]).T) < 1.5) > 800 * share
