import cv2
import numpy as np
import pytest

from halfhash import find_homography
from tests.support.geometry import CORNERS, FRAME, corner_error, matches, transform


def assert_none(a, b):
    homography, inliers = find_homography(a, b)
    assert homography is None
    assert inliers.dtype == bool
    assert inliers.tolist() == [False] * len(a)


@pytest.mark.parametrize("count", [4, 5, 6, 15, 16, 17, 1000])
def test_exact_matches_give_the_true_homography(count):
    a, b, truth = matches(count)
    homography, inliers = find_homography(a, b)
    assert (homography.dtype, homography[2, 2]) == (np.float64, 1)
    assert corner_error(homography, truth) < 0.02
    assert inliers.tolist() == [True] * count


@pytest.mark.parametrize("shape", [(2, 2), (3, 2), (3, 3), (20, 2), (9, 6)])
def test_a_grid_is_fitted_though_its_rows_are_lines(shape):
    a, truth = np.argwhere(np.ones(shape)) * FRAME / shape, matches(0)[2]
    assert corner_error(find_homography(a, transform(a, truth))[0], truth) < 0.02


@pytest.mark.parametrize("order", ["best first", "best last", "left to right"])
@pytest.mark.parametrize("share", [0.9, 0.5, 0.2, 0.1])
def test_outliers_are_ignored_in_any_order(share, order):
    for seed in range(5):
        a, b, truth = matches(600, share, noise=0.5, seed=seed)
        keys = {"best first": np.arange(600), "best last": -np.arange(600)}
        rows = np.argsort(keys.get(order, a[:, 0]))
        homography, inliers = find_homography(a[rows], b[rows])
        assert corner_error(homography, truth) < 1.5
        assert inliers[rows < 600 * share].all()
        assert inliers[rows >= 600 * share].sum() <= 2


@pytest.mark.parametrize(("count", "n_right"), [(5, 5), (6, 6), (8, 6), (12, 7)])
def test_a_handful_of_noisy_matches_is_nearly_always_enough(count, n_right):
    fits = [find_homography(*matches(count, n_right / count, 1, seed)[:2]) for seed in range(100)]
    assert sum(inliers[:n_right].all() for _, inliers in fits) >= 85


@pytest.mark.parametrize("threshold", [1, 3.0, np.float32(8)])
def test_inliers_are_the_matches_within_the_threshold(threshold):
    a, b, _ = matches(500, 0.7, noise=1.5)
    homography, inliers = find_homography(a, b, threshold)
    errors = np.hypot(*(transform(a, homography) - b).T)
    is_clear = abs(errors - threshold) > 0.01
    assert (inliers == (errors < threshold))[is_clear].all()


def mean_errors(noise, peer):
    errors = []
    for seed in range(30):
        a, b, truth = matches(300, 0.5, noise, seed)
        fitted = find_homography(a, b)[0], peer(a, b)[0]
        errors.append([corner_error(homography, truth) for homography in fitted])
    return np.mean(errors, axis=0)


@pytest.mark.parametrize("noise", [0.3, 1, 2])
def test_gaussian_noise_is_fitted_as_by_least_squares_on_the_right_matches(noise):
    ours, best = mean_errors(noise, lambda a, b: cv2.findHomography(a[:150], b[:150]))
    assert ours < 1.05 * best


def test_noise_of_mixed_sizes_is_fitted_better_than_by_magsac():
    noise = 0.4 * 1.3 ** (np.arange(150)[:, None] % 8)
    ours, magsac = mean_errors(noise, lambda a, b: cv2.findHomography(a, b, cv2.USAC_MAGSAC, 3))
    assert ours < magsac


def test_the_larger_of_two_planes_wins():
    for seed in range(30):
        a, b, truth = matches(200, noise=1, seed=seed)
        other_a, other_b, _ = matches(200, 0.7, noise=1, seed=100 + seed)
        homography, _ = find_homography(np.r_[other_a, a], np.r_[other_b, b])
        assert corner_error(homography, truth) < 3


def test_a_small_patch_is_found_among_outliers_all_over_large_images():
    a, b, truth = matches(400, 0.4, noise=2)
    a[:160], b[:160] = a[:160] / 10 + 5000, b[:160] / 10 + 300
    a[160:] *= 10
    b[160:] *= 10
    homography, _ = find_homography(a, b)
    expected = transform(CORNERS, truth) / 10 + 300
    assert abs(transform(CORNERS / 10 + 5000, homography) - expected).max() < 0.3


def test_a_horizon_may_cross_the_first_image():
    truth = np.array([[1, 0, 0], [0, 0, -300], [0, 0.01, -1]])
    a = matches(200)[0]
    homography, inliers = find_homography(a, transform(a, truth))
    assert (inliers == (a[:, 1] > 100))[abs(a[:, 1] - 100) > 5].all()
    assert corner_error(homography, truth, CORNERS + np.array([0, 200])) < 0.05


def test_the_same_input_gives_the_same_answer_and_is_left_alone():
    a, b, _ = matches(300, 0.3, noise=1)
    a.flags.writeable = b.flags.writeable = False
    for first, second in zip(find_homography(a, b), find_homography(a, b), strict=True):
        assert (first == second).all()


@pytest.mark.parametrize("count", [0, 1, 2, 3])
def test_fewer_than_four_points_give_none(count):
    a, b, _ = matches(count)
    assert_none(a, b)
    assert_none(a.tolist(), b.tolist())


@pytest.mark.parametrize("count", [8, 30, 200, 3000])
def test_random_matches_give_none(count):
    for seed in range(5):
        assert_none(*matches(count, 0, seed=seed)[:2])


def degenerate(shape, count, noise, seed):
    a, b, truth = matches(count, seed=seed)
    if shape == "to one point":
        b[:] = b[0]
    elif shape == "from one point":
        a[:] = a[0]
    elif shape == "three points":
        a, b = a[np.arange(count) % 3], b[np.arange(count) % 3]
    elif shape == "on a line":
        a[:, 1] = 0.6 * a[:, 0] + 20
        b = transform(a, truth)
    elif shape == "to a line":
        b[:, 1] = 0.6 * b[:, 0] + 20
    else:
        b[:, 0] = 640 - b[:, 0]
    return a, b + noise * np.random.default_rng(seed).normal(size=b.shape)


SHAPES = "to one point", "from one point", "three points", "on a line", "to a line", "mirrored"


@pytest.mark.parametrize("noise", [0, 0.7])
@pytest.mark.parametrize(("count", "n_outliers"), [(4, 0), (100, 0), (100, 100)])
@pytest.mark.parametrize("shape", SHAPES)
def test_degenerate_matches_give_none(shape, count, n_outliers, noise):
    for seed in range(3):
        a, b = degenerate(shape, count, noise, seed)
        wrong_a, wrong_b, _ = matches(n_outliers, 0, seed=50 + seed)
        assert_none(np.r_[a, wrong_a], np.r_[b, wrong_b])


@pytest.mark.parametrize("shape", [shape for shape in SHAPES if shape != "three points"])
def test_a_larger_degenerate_group_does_not_hide_a_homography(shape):
    for seed in range(3):
        a, b, truth = matches(100, 0.6, noise=0.5, seed=50 + seed)
        more_a, more_b = degenerate(shape, 200, 0.5, seed)
        assert corner_error(find_homography(np.r_[more_a, a], np.r_[more_b, b])[0], truth) < 2


@pytest.mark.parametrize(
    "outline", [CORNERS[[0, 1, 3, 2]], CORNERS[::-1], [(0, 0), (640, 0), (100, 100), (0, 480)]]
)
def test_a_folded_mirrored_or_dented_outline_gives_none(outline):
    assert_none(CORNERS, outline)


@pytest.mark.parametrize(
    "convert",
    [
        lambda points: points.tolist(),
        lambda points: np.float32(points[:, None]),
        lambda points: points.astype(np.uint16),
        lambda points: points.astype(">f8"),
        lambda points: np.asfortranarray(points, np.float32),
        lambda points: np.tile(points, 2)[:, 2:],
    ],
)
def test_any_form_of_the_points_gives_the_same_answer(convert):
    a, b = (np.int64(side + 200) for side in matches(100, 0.6)[:2])
    expected = find_homography(np.float64(a), np.float64(b))
    homography, inliers = find_homography(convert(a), convert(b))
    assert (homography == expected[0]).all()
    assert inliers.tolist() == expected[1].tolist()


def test_huge_coordinates_with_a_small_spread_keep_their_precision():
    a, b, truth = matches(200, 0.5)
    homography, inliers = find_homography(a + 3e7, b - 1e8)
    assert abs(transform(CORNERS + 3e7, homography) + 1e8 - transform(CORNERS, truth)).max() < 0.05
    assert inliers.sum() == 100


@pytest.mark.parametrize(("unit_a", "unit_b"), [(1e-4, 1), (1e4, 1), (1e-3, 1e-3), (1, 1e4)])
def test_either_side_may_have_any_unit(unit_a, unit_b):
    a, b, truth = matches(200, 0.5, noise=0.1)
    homography, _ = find_homography(a * unit_a, b * unit_b, 3 * unit_b)
    in_pixels = np.diag([1, 1, unit_b]) @ homography @ np.diag([unit_a, unit_a, 1])
    assert corner_error(in_pixels, truth) < 0.2


def test_a_few_wild_points_do_no_harm():
    a, b, truth = matches(100)
    a[0], b[7], a[14], b[14] = 1e30, -1e37, 1e12, 1e12
    homography, inliers = find_homography(a, b)
    assert corner_error(homography, truth) < 0.02
    assert np.flatnonzero(~inliers).tolist() == [0, 7, 14]


@pytest.mark.parametrize(("count", "share"), [(100_000, 0.1), (200_000, 0.9)])
def test_very_many_points_are_fitted(count, share):
    a, b, truth = matches(count, share, noise=1)
    homography, inliers = find_homography(a, b)
    assert corner_error(homography, truth) < 0.2
    assert inliers.mean() == pytest.approx(share, rel=0.02)


@pytest.mark.parametrize("value", [np.nan, np.inf, -1e300])
@pytest.mark.parametrize("side", ["points_a", "points_b"])
def test_a_value_that_is_not_finite_is_named_by_its_row(side, value):
    sides = dict(zip(("points_a", "points_b"), matches(20), strict=False))
    sides[side][[7, 11], 1] = value
    with pytest.raises(ValueError, match=f"Row 7 of {side}"):
        find_homography(**sides)


@pytest.mark.parametrize(
    ("points", "error", "message"),
    [
        (np.zeros((5, 2)), ValueError, "5 points and points_b has 4"),
        (np.zeros((4, 3)), ValueError, r"shape \(4, 3\)"),
        (np.zeros(8), ValueError, r"shape \(8,\)"),
        ([[1, 2], [3]], ValueError, "different lengths"),
        (None, TypeError, "real numbers"),
        (np.zeros((4, 2), complex), TypeError, "complex"),
        (np.broadcast_to(0, (10_000_001, 2)), ValueError, "limit is 10,000,000"),
    ],
)
def test_bad_points_are_refused(points, error, message):
    with pytest.raises(error, match=message):
        find_homography(points, CORNERS)


@pytest.mark.parametrize("threshold", [0, -1, np.nan, np.inf, 1e-60, "3", None, True])
def test_a_bad_threshold_is_refused(threshold):
    with pytest.raises((ValueError, TypeError), match="threshold is"):
        find_homography(CORNERS, CORNERS, threshold)
