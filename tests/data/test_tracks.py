import numpy as np
import pytest
from scipy.spatial.distance import cdist
from skimage import data

from halfhash.data._keypoints import Keypoints
from halfhash.data._tracks.synthesis import join, make_tracks
from halfhash.data._tracks.views import ViewSettings

FEW = ViewSettings(n_views=6)
PHOTOS = [data.gravel()[:160, :200], np.zeros((50, 60), np.uint8), data.camera()[80:260, 170:350]]


@pytest.fixture(scope="module")
def made():
    return make_tracks(PHOTOS, FEW, n_jobs=1)


def view(*frames):
    """Keypoints from rows of (x, y, angle, size)."""
    table = np.array(frames, float).reshape(-1, 4)
    return Keypoints(table[:, :2], table[:, 2], table[:, 3], np.zeros((len(table), 128), np.uint8))


@pytest.mark.parametrize(
    ("frame", "joins"),
    [
        ((12.4, 10, 0.1, 4), True),
        ((11.9, 11.9, 0.1, 4), False),
        ((10, 10, 0.55, 4), True),
        ((10, 10, 0.65, 4), False),
        ((10, 10, 6.2, 4), True),
        ((10, 10, 0.1, 5.6), True),
        ((10, 10, 0.1, 5.7), False),
        ((10, 10, 0.1, 2.8), False),
    ],
)
def test_joining_needs_the_same_place_angle_and_size(frame, joins):
    assert join([view((10, 10, 0.1, 4)), view(frame)]).tolist() == [0, 0 if joins else 1]


@pytest.mark.parametrize(
    ("x", "size", "joins"), [(4.9, 50, True), (5.1, 50, False), (2.4, 5, True), (2.6, 5, False)]
)
def test_a_large_keypoint_may_drift_further(x, size, joins):
    views = [view((0, 0, 0, size), (90, 0, 0, 200)), view((x, 0, 0, size))]
    assert join(views, drift=0.1).tolist() == [0, 1, 0 if joins else 2]


def test_a_track_takes_only_the_closest_keypoint_of_a_view():
    views = [view(), view((10, 10, 0, 4), (14, 10, 0, 4)), view()]
    views.append(view((9, 10, 0, 4), (12.3, 10, 0, 4), (10.2, 10, 0, 4), (50, 50, 0, 4)))
    assert join(views).tolist() == [0, 1, -1, 1, 0, 2]


def test_a_track_is_one_point_of_one_photo_in_several_views(made):
    assert (made.descriptors.dtype, made.descriptors.shape) == (np.uint8, (len(made.tracks), 128))
    assert set(made.photos) == {0, 2}
    assert set(np.diff(made.tracks)) == {0, 1}
    for track in range(made.tracks[-1] + 1):
        rows = made.tracks == track
        assert len(set(made.views[rows])) == rows.sum() >= 3
        assert len(set(made.photos[rows])) == 1
        assert cdist(made.points[rows][:1], made.points[rows]).max() <= 2.5


def test_the_nearest_descriptor_is_mostly_of_the_same_track(made):
    distances = cdist(made.descriptors, made.descriptors)
    np.fill_diagonal(distances, np.inf)
    assert made.tracks[-1] > 100
    assert np.mean(made.tracks[distances.argmin(axis=1)] == made.tracks) > 0.8


def test_the_seed_decides_the_tracks_and_the_threads_do_not(made):
    again = make_tracks(PHOTOS, FEW, n_jobs=3)
    assert all(np.array_equal(value, vars(made)[name]) for name, value in vars(again).items())
    other = make_tracks(PHOTOS, FEW, random_state=1)
    assert not np.array_equal(other.descriptors, made.descriptors)


@pytest.mark.parametrize("shape", [(1, 1), (1, 300), (64, 64)])
def test_a_tiny_or_blank_photo_gives_no_rows(shape):
    assert make_tracks([np.full(shape, 90, np.uint8)], FEW).descriptors.shape == (0, 128)


@pytest.mark.parametrize(
    ("photos", "settings", "message"),
    [
        ([], FEW, "no photos"),
        ([np.zeros((9, 9, 3), np.uint8)], FEW, "Convert it to grey"),
        ([np.zeros((9, 9))], FEW, "Photo 0 is float64"),
        (PHOTOS, ViewSettings(n_views=2), "n_views is 2"),
    ],
)
def test_input_that_can_give_no_tracks_is_refused(photos, settings, message):
    with pytest.raises(ValueError, match=message):
        make_tracks(photos, settings)
