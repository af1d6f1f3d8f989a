import cv2
import numpy as np
import pytest
from scipy.linalg import polar
from scipy.spatial.distance import cdist
from skimage import data

from halfhash.data._keypoints import detect_sift
from halfhash.data._tracks.extractors import SIFT
from halfhash.data._tracks.imaging import OPENCV, PILLOW
from halfhash.data._tracks.views import ViewSettings, keypoints_in_photo, random_view, warp

CLEAN = ViewSettings(max_blur=0, max_gamma=1, max_noise=0, min_jpeg_quality=100)
each_imaging = pytest.mark.parametrize("imaging", [PILLOW, OPENCV], ids=["Pillow", "OpenCV"])


@each_imaging
@pytest.mark.parametrize("seed", range(6))
def test_a_spot_lands_where_the_homography_says(seed, imaging):
    y, x = np.mgrid[:160, :240]
    photo = (255 * np.exp(-((x - 170) ** 2 + (y - 50) ** 2) / 32)).astype(np.uint8)
    view, homography = random_view(photo, CLEAN, np.random.default_rng(seed), imaging)
    spot = cv2.moments(np.maximum(view, 20) - 20)
    expected = cv2.perspectiveTransform(np.array([[[170.0, 50.0]]]), homography)[0, 0]
    assert np.array([spot["m10"], spot["m01"]]) / spot["m00"] == pytest.approx(expected, abs=0.1)


@pytest.mark.parametrize("seed", range(6))
def test_rotation_can_be_limited(seed):
    settings = ViewSettings(max_rotation=10, max_perspective=0)
    homography = random_view(data.camera()[:32, :32], settings, np.random.default_rng(seed))[1]
    rotation = polar(homography[:2, :2])[0]
    assert 0 < np.degrees(np.arccos(rotation[0, 0])) <= 10


@each_imaging
def test_shrinking_one_direction_does_not_alias(imaging):
    stripes = np.tile(np.array([0, 254], np.uint8), (100, 200))
    view = warp(stripes, np.diag([0.3, 1, 1]), imaging)
    # Point sampling would swing from 0 to 254.
    assert np.abs(view[5:-5, 5:-5].astype(int) - 127).max() < 32


@pytest.mark.parametrize("seed", range(3))
def test_a_keypoint_maps_back_to_its_place_angle_and_size(seed):
    photo = data.gravel()[:256, :256]
    settings = ViewSettings(min_scale=1.4, max_scale=1.5, max_tilt=1.3, max_blur=0.5)
    seen = keypoints_in_photo(
        photo, *random_view(photo, settings, np.random.default_rng(seed)), SIFT, 9999
    )
    truth = detect_sift(photo)
    # Pairs come from the descriptors alone, with no use of the geometry.
    distances = cdist(seen.descriptors, truth.descriptors)
    sure = distances.min(axis=1) < 0.6 * np.partition(distances, 1, axis=1)[:, 1]
    seen, truth = seen[sure], truth[distances.argmin(axis=1)[sure]]
    assert len(seen) > 100
    assert np.median(np.linalg.norm(seen.points - truth.points, axis=1)) < 0.8
    assert np.median(np.abs(np.angle(np.exp(1j * (seen.angles - truth.angles))))) < 0.1
    assert np.median(np.abs(np.log2(seen.sizes / truth.sizes))) < 0.1


def test_no_descriptor_reaches_the_artificial_border():
    photo = data.gravel()[:200, :200]
    rigid = ViewSettings(min_scale=1, max_scale=1, max_tilt=1, max_perspective=0)
    view, homography = random_view(photo, rigid, np.random.default_rng(0))
    kept = keypoints_in_photo(photo, view, homography, SIFT, 9999)
    room = np.minimum(kept.points + 0.5, 199.5 - kept.points).min(axis=1)
    assert 100 < len(kept) < len(detect_sift(view))
    assert (room >= 3 * kept.sizes).all()


@pytest.mark.parametrize("setting", [{"max_tilt": 0.5}, {"min_scale": 2}, {"max_blur": np.nan}])
def test_a_setting_out_of_range_is_named(setting):
    with pytest.raises(ValueError, match=f"{next(iter(setting))} is"):
        ViewSettings(**setting)
