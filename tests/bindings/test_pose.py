import cv2
import numpy as np
import pytest

from halfhash import Gallery, Sighting, find_homography
from tests.support.galleries import outline, picture, shown
from tests.support.geometry import (
    CAMERA,
    PICTURE,
    degrees_between,
    homography_of,
    on_picture,
    rotation_of,
    transform,
)

WIDTH = 0.42
FRONTAL = homography_of(np.eye(3), [0, 0, 1], WIDTH)


def sighting_of(homography):
    return Sighting("poster", 50, np.zeros((4, 2)), homography, PICTURE)


def test_a_picture_seen_squarely_has_no_rotation_and_its_centre_is_the_origin():
    """At half size, 400 pixels and 0.42 wide, it is 800 * 0.42 / 200 away."""
    homography = np.array([[0.5, 0, 100], [0, 0.5, 50], [0, 0, 1]])
    camera = [[800, 0, 99.75], [0, 800, 324.75], [0, 0, 1]]
    rotation, translation = sighting_of(homography).pose(camera, width=0.42)
    assert rotation.dtype == translation.dtype == np.float64
    np.testing.assert_allclose(rotation, np.eye(3), atol=1e-4)
    np.testing.assert_allclose(translation, [0.21, -0.42, 1.68], atol=1e-5)


@pytest.mark.parametrize("distance", [0.5, 2, 12])
@pytest.mark.parametrize("tilt", [0, 0.5, 3, 30, 65])
def test_a_known_pose_is_recovered(tilt, distance):
    rng = np.random.default_rng(0)
    camera = CAMERA + np.array([[0, 5, 0], [0, 0, 0], [0, 0, 0]])
    for _ in range(20):
        truth = rotation_of(tilt, *rng.uniform(0, 360, 2))
        centre = distance * np.array([*rng.uniform(-0.25, 0.25, 2), 1])
        homography = homography_of(truth, centre, WIDTH, camera) * rng.choice([-3, 1])
        rotation, translation = sighting_of(homography).pose(camera, WIDTH)
        assert degrees_between(rotation, truth) < 0.1
        np.testing.assert_allclose(translation, centre, atol=1e-4 * distance)
        np.testing.assert_allclose(rotation @ rotation.T, np.eye(3), atol=2e-5)


@pytest.mark.parametrize("distance", [0.7, 4])
@pytest.mark.parametrize("tilt", [0, 5, 40])
def test_noisy_matches_give_as_good_a_pose_as_opencv_finds_from_the_points(tilt, distance):
    rng, errors = np.random.default_rng(0), []
    for _ in range(60):
        truth = rotation_of(tilt, *rng.uniform(0, 360, 2))
        centre = distance * np.array([*rng.uniform(-0.1, 0.1, 2), 1])
        a = rng.random((80, 2)) * PICTURE
        b = transform(a, homography_of(truth, centre, WIDTH)) + 0.5 * rng.normal(size=a.shape)
        scene = on_picture(a, WIDTH), b, CAMERA, None
        _, *start = cv2.solvePnP(*scene, flags=cv2.SOLVEPNP_IPPE)
        turn, shift = cv2.solvePnPRefineLM(*scene, *start)
        ours = sighting_of(find_homography(a, b)[0]).pose(CAMERA, WIDTH)
        poses = ours, (cv2.Rodrigues(turn)[0], shift.ravel())
        errors.append([(degrees_between(r, truth), np.linalg.norm(t - centre)) for r, t in poses])
    ours, opencv = np.mean(errors, axis=0)
    assert (ours < 1.15 * opencv).all()


@pytest.mark.parametrize("tilt", [0, 15, 35])
def test_a_picture_found_in_a_frame_has_the_pose_that_it_was_drawn_with(tilt):
    image, truth, centre = picture(0, *PICTURE), rotation_of(tilt, 60, 20), [0.03, -0.02, 1]
    gallery = Gallery()
    gallery.add("poster", image)
    corners = transform(outline(image), homography_of(truth, centre, WIDTH))
    (sighting,) = gallery.find(shown(image, corners))
    rotation, translation = sighting.pose(CAMERA, width=WIDTH)
    assert degrees_between(rotation, truth) < 1
    np.testing.assert_allclose(translation, centre, atol=0.005)


@pytest.mark.parametrize(
    ("camera", "message"),
    [
        (np.eye(4), r"shape \(4, 4\)"),
        (CAMERA.ravel(), r"shape \(9,\)"),
        (CAMERA.T, "transposed"),
        (CAMERA * 2, r"\[0, 0, 1\]"),
        (np.diag([800, -800, 1]), "above 0"),
        (np.diag([0, 800, 1]), "above 0"),
        (np.diag([np.nan, 800, 1]), "finite"),
        (None, "real numbers"),
    ],
)
def test_a_bad_camera_matrix_is_refused(camera, message):
    with pytest.raises((ValueError, TypeError), match=f"camera_matrix .*{message}"):
        sighting_of(FRONTAL).pose(camera, WIDTH)


@pytest.mark.parametrize("width", [0, -0.42, np.nan, np.inf, "A3", None, (0.42, 0.3)])
def test_a_bad_width_is_refused(width):
    with pytest.raises((ValueError, TypeError), match=r"width is .*real width"):
        sighting_of(FRONTAL).pose(CAMERA, width)


@pytest.mark.parametrize(
    "homography",
    [
        np.diag([-1, 1, 1]),
        np.diag([1, 0, 1]),
        np.zeros((3, 3)),
        [[1, 0, 0], [0, 1, 0], [-0.003, 0, 1]],
    ],
)
def test_a_homography_that_no_camera_gives_is_refused(homography):
    with pytest.raises(ValueError, match="has no pose"):
        sighting_of(homography).pose(CAMERA, WIDTH)
