"""Compare `find_homography` with OpenCV on the same matches, and print Markdown tables.

python -m benchmarks.gallery.homography --data FOLDER
"""

import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

import halfhash
from benchmarks.common.reporting import markdown_table, parse_sections
from halfhash.evaluation._scores.sequence_files import find_pairs

Array = NDArray[Any]

THRESHOLD = 3.0
FOUND_PIXELS = 10
SIZE = 640, 480
N_TRIALS, N_REPEATS = 50, 3
# The number of matches, and the share of them that are right.
SYNTHETIC = (50, 0.5), (1000, 0.9), (1000, 0.5), (1000, 0.25), (1000, 0.1), (10_000, 0.5)
RULES: dict[str, dict[str, Any]] = {
    "Ratio test and mutual": {"ratio": 0.8, "mutual": True},
    "Every nearest code": {"ratio": None, "mutual": False},
}


class Problem(NamedTuple):
    a: Array
    b: Array
    truth: Array
    size: tuple[int, ...]


def _opencv(method: int, a: Array, b: Array, **options: Any) -> Any:
    return cv2.findHomography(a, b, method, THRESHOLD, **options) if len(a) >= 4 else (None, None)


# OpenCV's default of 2,000 samples is too few below about a quarter of inliers.
CONTENDERS: dict[str, Callable[[Array, Array], Any]] = {
    "halfhash": partial(halfhash.find_homography, threshold=THRESHOLD),
    "MAGSAC": partial(_opencv, cv2.USAC_MAGSAC),
    "MAGSAC, 100,000 samples": partial(_opencv, cv2.USAC_MAGSAC, maxIters=100_000),
    "RANSAC": partial(_opencv, cv2.RANSAC),
}


def transform(points: Array, homography: Array) -> Array:
    return cv2.perspectiveTransform(points[None].astype(np.float64), homography)[0]


def corners_of(size: tuple[int, ...]) -> Array:
    return np.float32([(0, 0), (1, 0), (1, 1), (0, 1)]) * np.float32(size)


def synthetic_problem(count: int, share: float, seed: int) -> Problem:
    """Each corner moves by up to a quarter of the frame, and the noise is 1 pixel on each axis."""
    rng = np.random.default_rng(seed)
    moved = corners_of(SIZE) + rng.uniform(-0.25, 0.25, (4, 2)) * SIZE
    truth = cv2.getPerspectiveTransform(corners_of(SIZE), np.float32(moved))
    a, b = rng.random((2, count, 2)) * SIZE
    right = rng.permutation(count)[: round(share * count)]
    b[right] = transform(a[right], truth) + rng.normal(size=(len(right), 2))
    return Problem(np.float32(a), np.float32(b), truth, SIZE)


def photo_problems(sequences: Path, rules: dict[str, Any]) -> Iterator[Problem]:
    for pair in find_pairs(sequences):
        images = [cv2.imread(str(path), cv2.IMREAD_GRAYSCALE) for path in (pair.first, pair.other)]
        a, b = (halfhash.extract(image, n_keypoints=2000) for image in images)
        i, j = halfhash.match(a.codes, b.codes, **rules).T
        yield Problem(a.points[i], b.points[j], pair.homography, images[0].shape[::-1])


def measure(fit: Callable[[Array, Array], Any], problem: Problem) -> tuple[float, float]:
    """The mean error of the image's corners in pixels, and the best time in milliseconds."""
    times = []
    for _ in range(N_REPEATS):
        start = time.perf_counter()
        homography, _ = fit(problem.a, problem.b)
        times.append(1000 * (time.perf_counter() - start))
    if homography is None:
        return np.inf, min(times)
    corners = corners_of(problem.size)
    errors = transform(corners, homography) - transform(corners, problem.truth)
    return float(np.hypot(*errors.T).mean()), min(times)


def compare(cases: dict[str, list[Problem]]) -> str:
    rows = []
    for case, problems in cases.items():
        results = np.array([[measure(fit, p) for fit in CONTENDERS.values()] for p in problems])
        errors, times = results.T
        for name, error, ms in zip(CONTENDERS, errors, times.mean(axis=1), strict=True):
            found = [f"{(error < limit).sum()} of {len(error)}" for limit in (3, FOUND_PIXELS)]
            cost = f"{ms:.2f}", f"{ms / times[0].mean():.1f}"
            rows.append([case, name, *found, f"{np.median(error):.2f}", *cost])
    accuracy = "Within 3 pixels", f"Within {FOUND_PIXELS}", "Median error, pixels"
    return markdown_table(["Matches", "Method", *accuracy, "Mean ms", "Time / halfhash's"], rows)


def synthetic(data: Path) -> str:
    return compare(
        {
            f"{count:,}, {share:.0%} right": [
                synthetic_problem(count, share, seed) for seed in range(N_TRIALS)
            ]
            for count, share in SYNTHETIC
        }
    )


def oxford(data: Path) -> str:
    return compare({name: list(photo_problems(data / "oxford", r)) for name, r in RULES.items()})


def main() -> None:
    sections = {"synthetic": synthetic, "oxford": oxford}
    names, data = parse_sections("benchmarks.gallery.homography", __doc__, sections, ["oxford"])
    cv2.setNumThreads(1)
    for name in names:
        print(sections[name](data), end="\n\n", flush=True)


if __name__ == "__main__":
    main()
