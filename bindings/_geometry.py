"""The public `find_homography`, and the pose of a picture."""

from numbers import Real

import numpy as np
from numpy.typing import ArrayLike, NDArray

from halfhash.bindings._native.geometry import MAX_POINTS, Floats, fit_homography, fit_pose

# The difference of two such numbers still fits float32.
_LARGEST = 1e38


def find_homography(
    points_a: ArrayLike, points_b: ArrayLike, threshold: float = 3.0
) -> tuple[Floats | None, NDArray[np.bool_]]:
    """Fit a homography to matched points, of which as few as a tenth may be right.

    The same input always gives the same answer. docs/reference/geometry.md describes the method.

    Parameters
    ----------
    points_a, points_b : arrays of shape (n, 2) or (n, 1, 2)
        x and y of each match in the two images, in any order.
    threshold : float
        How far an inlier may lie from where the homography puts it, in the pixels of `points_b`.

    Returns
    -------
    homography : float64 array of shape (3, 3), or None
        From `points_a` to `points_b`. It is None if no more matches agree than chance explains,
        or if those that do lie on a line, or are mirrored or folded.
    inliers : bool array of shape (n,)
        All False if there is no homography.

    Examples
    --------
    >>> a, b = halfhash.extract(first), halfhash.extract(second)
    >>> pairs = halfhash.match(a.codes, b.codes)
    >>> homography, inliers = find_homography(a.points[pairs[:, 0]], b.points[pairs[:, 1]])
    """
    a, b = _as_points(points_a, "points_a"), _as_points(points_b, "points_b")
    if len(a) != len(b):
        raise ValueError(
            f"points_a has {len(a):,} points and points_b has {len(b):,}. "
            "Give one row of each for every match."
        )
    _check_length(threshold, "threshold", "a distance in pixels")
    if not len(a):
        return None, np.zeros(0, np.bool_)
    # The runtime's float32 would round away the detail of points that lie far from the origin.
    origin_a, origin_b = _middle(a), _middle(b)
    homography, inliers = fit_homography(a - origin_a, b - origin_b, float(threshold))
    if homography is not None:
        homography[:, 2] -= homography[:, :2] @ origin_a
        homography[:2] += origin_b[:, None] * homography[2]
        homography /= homography[2, 2] or 1
    return homography, inliers


def find_pose(
    homography: ArrayLike, size: tuple[int, int], camera_matrix: ArrayLike, width: float
) -> tuple[Floats, Floats]:
    camera = _as_camera(camera_matrix)
    _check_length(width, "width", "the picture's real width, in any unit")
    pose = fit_pose(_as_matrix(homography, "homography"), size, camera)
    if pose is None:
        raise ValueError(
            "The homography mirrors, folds or flattens the picture, so it has no pose. "
            "Use a sighting from Gallery.find."
        )
    rotation, translation = pose
    return rotation, translation * float(width)


def _middle(points: Floats) -> Floats:
    """The median of a few points, which a wild one cannot move far."""
    few = np.sort(points[:: len(points) // 16 + 1], axis=0)
    middle: Floats = few[len(few) // 2]
    return middle


def _as_numbers(values: ArrayLike, name: str) -> NDArray[np.number]:
    try:
        array = np.asarray(values)
    except ValueError:
        raise ValueError(f"{name} has rows of different lengths. Give an array.") from None
    if array.dtype.kind not in "iuf":
        raise TypeError(f"{name} holds values of type {array.dtype}. Give real numbers.")
    return array


def _as_points(values: ArrayLike, name: str) -> Floats:
    array = _as_numbers(values, name)
    if array.shape[1:] not in ((2,), (1, 2)) and array.shape != (0,):
        raise ValueError(f"{name} has shape {array.shape}. Give x and y in an array of (n, 2).")
    if len(array) > MAX_POINTS:
        raise ValueError(
            f"{name} has {len(array):,} points, and the limit is {MAX_POINTS:,}. "
            "Give a random sample of the matches."
        )
    points = array.reshape(-1, 2).astype(np.float64, copy=False)
    if not (is_usable := abs(points) < _LARGEST).all():
        raise ValueError(
            f"Row {is_usable.argmin() // 2} of {name} (counting from 0) holds NaN, infinity or a "
            "value too large for float32. Drop that match from both sides."
        )
    return points


def _as_matrix(values: ArrayLike, name: str) -> Floats:
    matrix = _as_numbers(values, name).astype(np.float64)
    if matrix.shape != (3, 3):
        raise ValueError(f"{name} has shape {matrix.shape}. Give a 3 x 3 matrix.")
    if not (abs(matrix) < _LARGEST).all():
        raise ValueError(f"{name} is {matrix.tolist()}. Give finite numbers that fit float32.")
    return matrix


def _as_camera(values: ArrayLike) -> Floats:
    camera = _as_matrix(values, "camera_matrix")
    if not _is_camera(camera):
        advice = " This one is transposed: pass its .T." if _is_camera(camera.T) else ""
        raise ValueError(
            f"camera_matrix is {camera.tolist()}. Give [[fx, 0, cx], [0, fy, cy], [0, 0, 1]] in "
            f"the frame's pixels, with fx and fy above 0.{advice}"
        )
    return camera


def _is_camera(matrix: Floats) -> bool:
    (fx, _, _), (below, fy, _), last = matrix.tolist()
    return bool(fx > 0 and fy > 0 and below == 0 and last == [0, 0, 1])


def _check_length(value: object, name: str, meaning: str) -> None:
    if isinstance(value, bool) or not isinstance(value, Real):
        raise TypeError(f"{name} is {value!r}. Give a number: {meaning}.")
    if not 1 / _LARGEST < float(value) < _LARGEST:
        raise ValueError(f"{name} is {value}. Give a finite number above 0: {meaning}.")
