import subprocess
import sys

import cv2
import numpy as np
import PIL.Image
import pytest
from scipy import ndimage
from scipy.spatial.distance import cdist
from skimage import data

import halfhash
from halfhash.data import ViewSettings, make_tracks, tracks_from_photos

PHOTO = data.gravel()[:160, :200]
FEW = ViewSettings(n_views=5)
POINTS, ROWS = np.full((5, 2), 50.0), np.ones((5, 8))


@pytest.fixture
def photos(tmp_path):
    PIL.Image.fromarray(PHOTO).save(tmp_path / "a.png")
    return tmp_path


def opencv_sift(image):
    return cv2.SIFT_create().detectAndCompute(image, None)


def sift_arrays(image):
    found, rows = opencv_sift(image)
    order = sorted(range(len(found)), key=lambda i: -found[i].response)
    fields = np.array([(*found[i].pt, found[i].size, found[i].angle) for i in order])
    return fields[:, :2], rows[order].astype(np.uint8), fields[:, 2], fields[:, 3]


def upright_patches(image):
    """Bright spots, each with the pixels around it. A turned patch is unlike the upright one."""
    smooth = ndimage.gaussian_filter(image / 255, 2)
    y, x = np.nonzero((smooth == ndimage.maximum_filter(smooth, 7)) & (smooth > 0.01))
    padded = np.pad(smooth, 6)
    rows = np.array(
        [padded[j : j + 13 : 2, i : i + 13 : 2].ravel() for j, i in zip(y, x, strict=True)]
    )
    return np.column_stack([x, y]), (rows - rows.mean(axis=1, keepdims=True) if len(x) else None)


def upright_keypoints(image):
    points, rows = upright_patches(image)
    return [cv2.KeyPoint(float(x), float(y), 12) for x, y in points], rows


def share_nearest_own_track(rows, tracks):
    distances = cdist(rows, rows, "cosine") + np.diag(np.full(len(rows), np.inf))
    return np.mean(tracks[distances.argmin(axis=1)] == tracks)


def test_opencvs_pair_and_plain_arrays_give_the_same_tracks():
    pair, arrays = (make_tracks([PHOTO], FEW, extractor=f) for f in (opencv_sift, sift_arrays))
    assert (pair.descriptors.dtype, arrays.descriptors.dtype) == (np.float32, np.uint8)
    assert np.array_equal(pair.descriptors, arrays.descriptors)
    assert np.array_equal(pair.tracks, arrays.tracks)
    assert pair.tracks.max() > 100
    assert share_nearest_own_track(pair.descriptors, pair.tracks) > 0.8


def test_an_extractor_without_angles_gets_views_that_it_can_match(photos):
    PIL.Image.new("L", (60, 60)).save(photos / "0 blank.png")
    with pytest.warns(UserWarning, match="blank.png is blank"):
        rows, tracks = tracks_from_photos(photos, extractor=upright_patches)
    assert (rows.dtype, rows.shape) == (np.float32, (len(tracks), 49))
    assert share_nearest_own_track(rows, tracks) > 0.7


def test_one_angle_for_all_keypoints_counts_as_none():
    def sized(image):
        points, rows = upright_patches(image)
        return points, rows, np.full(len(points), 12)

    found, expected = (make_tracks([PHOTO], FEW, extractor=f) for f in (upright_keypoints, sized))
    assert found.tracks.max() > 10
    assert np.array_equal(found.descriptors, expected.descriptors)


def test_a_function_may_keep_state_and_change_its_image(photos):
    running = []

    def careless(image):
        running.append(True)
        result = upright_patches(image)
        image[:] = 0
        assert len(running) == 1
        running.pop()
        return result

    found = tracks_from_photos(photos, extractor=careless, n_jobs=3)
    expected = tracks_from_photos(photos, extractor=upright_patches, n_jobs=1)
    assert all(map(np.array_equal, found, expected))


@pytest.mark.parametrize(
    ("result", "message"),
    [
        (None, "returned NoneType. Give"),
        (ROWS, "returned ndarray. Give"),
        ((POINTS,), "tuple of length 1"),
        ((ROWS, POINTS), r"points have shape \(5, 8\), and \(n, 2\) is needed"),
        ((None, ROWS), "points are of type object"),
        ((POINTS, ROWS.T), r"rows have shape \(8, 5\), and \(5, n\) is needed"),
        ((POINTS, ROWS[:, :0]), r"rows have shape \(5, 0\)"),
        ((POINTS, [[1], [1, 2]]), "rows are no array"),
        ((POINTS, ROWS * np.nan), "rows hold NaN"),
        ((POINTS, ROWS, np.ones(4)), r"sizes have shape \(4,\)"),
        ((POINTS, ROWS, np.zeros(5)), "a size of 0"),
        ((POINTS, ROWS, None, POINTS), r"angles have shape \(5, 2\)"),
        ((POINTS * [1, 3.8], ROWS), r"point \(50, 190\) in an image 200 wide and 160 high"),
        (([cv2.KeyPoint(9, 9, 4)], ROWS), r"descriptors have shape \(5, 8\)"),
    ],
)
def test_a_wrong_result_is_explained(photos, result, message):
    with pytest.raises(ValueError, match=message):
        tracks_from_photos(photos, extractor=lambda _: result)


def test_rows_of_changing_length_and_unknown_names_are_refused(photos):
    lengths = iter(range(8, 99))
    with pytest.raises(ValueError, match="rows of 8 features and then of 9"):
        make_tracks(
            [PHOTO], extractor=lambda _: (POINTS / 9, np.ones((5, next(lengths)))), n_jobs=1
        )
    with pytest.raises(ValueError, match=r"extractor is 'orb'\. Give 'sift', 'pixels'"):
        tracks_from_photos(photos, extractor="orb")


def test_pixel_tracks_hold_the_front_ends_rows_for_one_point_each():
    made = make_tracks([PHOTO], extractor="pixels")
    own = halfhash.extract(PHOTO, None, 2000).rows
    assert made.tracks.max() > 30
    assert not cdist(made.descriptors[made.views == 0], own).min(axis=1).any()
    assert share_nearest_own_track(made.descriptors, made.tracks) > 0.8


def test_a_pixel_model_needs_no_opencv_and_has_the_same_bits_without_simd(photos, monkeypatch):
    program = """if True:
        import sys
        sys.modules["cv2"] = None
        import halfhash
        rows, labels = halfhash.data.tracks_from_photos(sys.argv[1], extractor="pixels", n_jobs=1)
        print(halfhash.train(rows, labels, n_bits=16, extractor="pixels").fingerprint)
    """
    rows, labels = tracks_from_photos(photos, extractor="pixels", n_jobs=2)
    model = halfhash.train(rows, labels, n_bits=16, extractor="pixels")
    monkeypatch.setenv("JSIMD_FORCENONE", "1")
    simd = np.show_config("dicts")["SIMD Extensions"].get("found", [])
    monkeypatch.setenv("NPY_DISABLE_CPU_FEATURES", " ".join(simd))
    assert (
        int(subprocess.check_output([sys.executable, "-c", program, photos])) == model.fingerprint
    )


def test_rows_from_extract_train_a_model_that_extract_takes():
    rows = halfhash.extract(data.gravel(), None).rows
    plain = halfhash.train(rows, method="rhalf", n_bits=16)
    model = halfhash.train(rows.astype(float), method="rhalf", n_bits=16, extractor="pixels")
    assert np.array_equal(halfhash.extract(data.gravel(), model).codes, plain.encode(rows))
    with pytest.raises(ValueError, match="pixel"):
        halfhash.extract(PHOTO, plain)


@pytest.mark.parametrize(
    ("rows", "extractor", "message"),
    [
        (np.ones((9, 32), np.uint8), "pixels", r"have shape \(9, 32\)"),
        (np.full((9, 128), 0.5), "pixels", "not all whole numbers"),
        (np.ones((9, 128), np.uint8), "pixel", "extractor is 'pixel'"),
    ],
)
def test_other_rows_cannot_train_a_pixel_model(rows, extractor, message):
    with pytest.raises(ValueError, match=message):
        halfhash.train(rows, extractor=extractor)
