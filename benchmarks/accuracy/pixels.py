"""Score whole pipelines, from pixels to geometry: the pixel models beside ORB and RootSIFT."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from itertools import combinations
from pathlib import Path
from typing import Any

import cv2
import faiss
import numpy as np
from numpy.typing import NDArray

import halfhash
from benchmarks.common.reporting import markdown_table
from halfhash._photos import read_grey
from halfhash._pixels import Image
from halfhash.evaluation import (
    N_KEYPOINTS,
    TOLERANCE_PIXELS,
    Pair,
    View,
    find_pairs,
    score_pairs,
)

Array = NDArray[Any]
Finder = Callable[[Path], View]

# Of Hamming distances, or of squared Euclidean ones.
RATIO = 0.9
PLACE_PIXELS = 4
CORNER_ERRORS = 3, 10
MAX_IMAGES_APART = 4
MAX_POSE_DEGREES = 5
# RANSAC's result depends on the order of the matches, so each pose is a mean over several.
N_ORDERS = 5


def report(data: Path) -> str:
    with ThreadPoolExecutor() as pool:
        rows = list(pool.map(partial(_row, data), PIPELINES))
    n_flat, n_solid = len(find_pairs(data / "oxford")), len(list(_solid_pairs(data / "solid")))
    pairs = (f"Pairs within {limit} pixels" for limit in CORNER_ERRORS)
    heading = ["Pipeline", "Bytes", "Score", "Places", *pairs, "Pose", "Places, solid"]
    return (
        f"{markdown_table(heading, rows)}\n\n"
        f"{n_flat} flat pairs and {n_solid} solid ones, with OpenCV {cv2.__version__}."
    )


def _row(data: Path, name: str) -> list[object]:
    n_bytes, detect = PIPELINES[name]
    find = cache(lambda path: detect(read_grey(path)))
    pose, solid_places = score_solid(data / "solid", find)
    score, places, corner_errors = score_flat(data / "oxford", find)
    within = (np.count_nonzero(corner_errors < limit) for limit in CORNER_ERRORS)
    flat = f"{score:.3f}", f"{places:.0f}", *within
    return [name, n_bytes, *flat, f"{pose:.3f}", f"{solid_places:.0f}"]


def score_flat(sequences: Path, find: Finder) -> tuple[float, float, Array]:
    """The matching score, the mean number of places, and each pair's corner error in pixels."""
    files = find_pairs(sequences)
    pairs = [Pair(f.sequence, find(f.first), find(f.other), f.homography) for f in files]
    places, errors = [], []
    for file, pair in zip(files, pairs, strict=True):
        nearest, is_mutual, is_distinct = _match(pair.first, pair.other)
        a, b = pair.first.points, pair.other.points[nearest]
        is_correct = np.hypot(*(pair.expected - b).T) < TOLERANCE_PIXELS
        places.append(_count_places(a[is_mutual & is_correct]))
        kept, size = is_mutual & is_distinct, read_grey(file.first).shape[::-1]
        errors.append(_corner_error(a[kept], b[kept], pair.homography, size))
    score = score_pairs(pairs, _two_nearest).mean_average_precision
    return score, float(np.mean(places)), np.array(errors)


def score_solid(scenes: Path, find: Finder) -> tuple[float, float]:
    """The mean pose score, and the mean number of places."""
    results = [
        _score_solid_pair(find(a), find(b), *(np.loadtxt(p.with_suffix(".camera")) for p in (a, b)))
        for a, b in _solid_pairs(scenes)
    ]
    if not results:
        raise SystemExit(
            f"{scenes} has no folder of NN.png and NN.camera: see docs/benchmarks/README.md."
        )
    pose, places = np.mean(results, axis=0)
    return pose, places


def _solid_pairs(scenes: Path) -> Iterator[tuple[Path, Path]]:
    for scene in sorted(scenes.glob("*/")):
        for (i, a), (j, b) in combinations(enumerate(sorted(scene.glob("*.png"))), 2):
            if j - i <= MAX_IMAGES_APART:
                yield a, b


def _score_solid_pair(a: View, b: View, camera_a: Array, camera_b: Array) -> tuple[float, int]:
    """A camera has the rows of K, R and t."""
    (k_a, r_a, (t_a,)), (k_b, r_b, (t_b,)) = (np.split(c, [3, 6]) for c in (camera_a, camera_b))
    rotation = r_b @ r_a.T
    translation = t_b - rotation @ t_a
    nearest, is_mutual, is_distinct = _match(a, b)
    kept = is_mutual & is_distinct
    rays_a = _transform(a.points[kept], np.linalg.inv(k_a))
    rays_b = _transform(b.points[nearest[kept]], np.linalg.inv(k_b))
    one_pixel = 1 / k_b[0, 0]

    essential = np.cross(np.eye(3), translation) @ rotation
    lines = _homogeneous(rays_a) @ essential.T
    distances = abs((lines * _homogeneous(rays_b)).sum(axis=1)) / np.hypot(*lines[:, :2].T)
    scores = []
    for seed in range(N_ORDERS):
        order = np.random.default_rng(seed).permutation(len(rays_a))
        error = _pose_error(rays_a[order], rays_b[order], one_pixel, rotation, translation)
        scores.append(max(0, 1 - error / MAX_POSE_DEGREES))
    return float(np.mean(scores)), _count_places(a.points[kept][distances < one_pixel])


def _pose_error(a: Array, b: Array, threshold: float, rotation: Array, translation: Array) -> float:
    """The larger of the errors in rotation and in the direction of travel, in degrees."""
    if len(a) < 8:
        return np.inf
    essential, inliers = cv2.findEssentialMat(a, b, np.eye(3), cv2.USAC_ACCURATE, 0.9999, threshold)
    if essential is None:
        return np.inf
    _, turn, direction, _ = cv2.recoverPose(essential[:3], a, b, np.eye(3), mask=inliers)
    cosine_of_turn = ((turn * rotation).sum() - 1) / 2
    cosine_of_travel = direction.ravel() @ translation / np.linalg.norm(translation)
    return float(np.degrees(np.arccos(np.clip(min(cosine_of_turn, cosine_of_travel), -1, 1))))


def _corner_error(a: Array, b: Array, truth: Array, size: tuple[int, ...]) -> float:
    """How far the homography fitted to the matches moves the image's corners, on average."""
    if len(a) < 4:
        return np.inf
    options = {"maxIters": 5000, "confidence": 0.999}
    fitted, _ = cv2.findHomography(a, b, cv2.USAC_MAGSAC, TOLERANCE_PIXELS, **options)
    if fitted is None:
        return np.inf
    corners = np.array([(0, 0), (1, 0), (1, 1), (0, 1)]) * size
    return float(np.hypot(*(_transform(corners, fitted) - _transform(corners, truth)).T).mean())


def _match(a: View, b: View) -> tuple[Array, Array, Array]:
    """Each keypoint's nearest in `b`, whether that is mutual, and whether it passes the ratio."""
    distances, indices = _two_nearest(a.descriptors, b.descriptors)
    nearest, back = indices[:, 0], _two_nearest(b.descriptors, a.descriptors)[1][:, 0]
    is_distinct = distances[:, 0] < RATIO * distances[:, 1]
    return nearest, back[nearest] == np.arange(len(nearest)), is_distinct


def _two_nearest(queries: Array, database: Array) -> tuple[Array, Array]:
    return (halfhash.knn if queries.dtype == np.uint8 else faiss.knn)(queries, database, 2)


def _count_places(points: Array) -> int:
    return len(np.unique(points // PLACE_PIXELS, axis=0))


def _homogeneous(points: Array) -> Array:
    return np.c_[points, np.ones(len(points))]


def _transform(points: Array, matrix: Array) -> Array:
    mapped = _homogeneous(points) @ matrix.T
    return mapped[:, :2] / mapped[:, 2:]


def _halfhash(model: str, image: Image) -> View:
    found = halfhash.extract(image, model, N_KEYPOINTS)
    return View(found.points, found.codes)


def _orb(image: Image) -> View:
    keypoints, codes = cv2.ORB_create(N_KEYPOINTS).detectAndCompute(image, None)
    return View(cv2.KeyPoint_convert(keypoints), codes)


def _root_sift(image: Image) -> View:
    keypoints, rows = cv2.SIFT_create(N_KEYPOINTS).detectAndCompute(image, None)
    return View(cv2.KeyPoint_convert(keypoints), np.sqrt(rows / rows.sum(1, keepdims=True).clip(1)))


# The bytes of a descriptor, and the call that finds them.
PIPELINES: dict[str, tuple[int, Callable[[Image], View]]] = {
    "`pixels-256`": (32, partial(_halfhash, "pixels-256")),
    "`pixels-128`": (16, partial(_halfhash, "pixels-128")),
    "ORB": (32, _orb),
    "RootSIFT": (512, _root_sift),
}
