"""Time each stage from pixels to codes on this CPU, beside OpenCV's ORB and SIFT."""

import math
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from time import perf_counter
from typing import Any

import numpy as np

from halfhash._extras import is_installed, require
from halfhash._files import StrPath
from halfhash._photos import Image, read_grey
from halfhash._progress import task
from halfhash.bindings import (
    STAGES,
    Model,
    available_kernels,
    check_model,
    extract,
    extraction_stages,
)
from halfhash.data import SAMPLE_PHOTO
from halfhash.evaluation._scores.matching import N_KEYPOINTS
from halfhash.evaluation._timing import cpu_name

_ROUNDS = 8
# Within a round, a call is repeated for this long.
_TURN_SECONDS = 0.01
# SIFT takes some 250 bytes a pixel.
_MAX_SIFT_PIXELS = 6_000_000


@dataclass(frozen=True)
class KernelTime:
    """One kernel's milliseconds for each stage of the C call, and for all of it."""

    name: str
    stages_ms: dict[str, float]
    total_ms: float


@dataclass(frozen=True)
class CallTime:
    """The milliseconds of a whole Python call, and how many keypoints it found."""

    name: str
    n_found: int
    total_ms: float


@dataclass(frozen=True)
class ExtractionTime:
    """The best times from one grey photo to keypoints and codes, on one thread.

    Attributes
    ----------
    width, height, n_keypoints
        The photo's size, and how many keypoints were asked for.
    kernels
        Each kernel of this CPU, slowest first, with its `name`, `stages_ms` and `total_ms`.
    python
        The whole call of `halfhash.extract`, with its `name`, `n_found` and `total_ms`.
    peers, opencv
        The same three for ORB and SIFT, and OpenCV's version. Without OpenCV, empty and None.
        SIFT is left out above 6 megapixels, where it needs gigabytes.
    """

    width: int
    height: int
    n_keypoints: int
    cpu: str
    kernels: tuple[KernelTime, ...]
    python: CallTime
    peers: tuple[CallTime, ...]
    opencv: str | None


def extraction_time(
    model: Model, photo: StrPath | None = None, n_keypoints: int = N_KEYPOINTS
) -> ExtractionTime:
    """Time a pixel model on each kernel of this CPU, beside ORB and SIFT if OpenCV is installed.

    The photo is decoded and made grey beforehand. The default is a bundled one of 800 x 640.

    Examples
    --------
    >>> times = extraction_time(halfhash.load("pixels-256"))
    >>> times.peers[0].total_ms / times.python.total_ms  # doctest: +SKIP
    """
    check_model(model)
    grey = read_grey(SAMPLE_PHOTO if photo is None else os.fspath(photo))
    return time_extraction(model, grey, n_keypoints)


def time_extraction(
    model: Model, image: Image, n_keypoints: int, n_rounds: int | None = None
) -> ExtractionTime:
    """As `extraction_time`, for a grey or RGB array."""
    kernels = available_kernels()
    stages: dict[Any, Callable[[], Any]] = {
        (kernel, stage): call
        for kernel in kernels
        for stage, call in extraction_stages(image, model, n_keypoints, kernel).items()
    }
    own: Callable[[], Any] = partial(extract, image, model, n_keypoints)
    with opencv_on_one_thread() as cv2:
        calls = {"halfhash": own, **(_peers(cv2, image, n_keypoints) if cv2 else {})}
        counts = {name: len(call()) for name, call in calls.items()}
        best = best_milliseconds({**stages, **calls}, n_rounds)
    python, *peers = (CallTime(name, count, best[name]) for name, count in counts.items())
    return ExtractionTime(
        width=image.shape[1],
        height=image.shape[0],
        n_keypoints=n_keypoints,
        cpu=cpu_name(),
        kernels=tuple(by_stage(k, STAGES, best) for k in kernels),
        python=python,
        peers=tuple(peers),
        opencv=cv2.__version__ if cv2 else None,
    )


@contextmanager
def opencv_on_one_thread() -> Iterator[Any]:
    """The block gets None if OpenCV is not installed."""
    if not is_installed("cv2"):
        yield None
        return
    cv2 = require("cv2")
    before = cv2.getNumThreads()
    cv2.setNumThreads(1)
    try:
        yield cv2
    finally:
        cv2.setNumThreads(before)


def _peers(cv2: Any, image: Image, n_keypoints: int) -> dict[str, Callable[[], Any]]:
    """Calls that detect and describe, and return the keypoints."""
    height, width = image.shape[:2]
    detectors = {}
    # ORB fails if the smallest level of its pyramid would be empty.
    if min(height, width) > 1:
        detectors["ORB"] = cv2.ORB_create(n_keypoints)
    if height * width <= _MAX_SIFT_PIXELS:
        detectors["SIFT"] = cv2.SIFT_create(n_keypoints)
    pixels = image if image.ndim == 2 else cv2.cvtColor(image, cv2.COLOR_RGB2BGR)

    def run(detector: Any) -> Any:
        return detector.detectAndCompute(pixels, None)[0]

    return {name: partial(run, detector) for name, detector in detectors.items()}


def best_milliseconds(
    calls: Mapping[Any, Callable[[], Any]], n_rounds: int | None = None
) -> dict[Any, float]:
    """The calls take turns, so that a passing load on the machine cannot favour one."""
    best, n_rounds = dict.fromkeys(calls, math.inf), n_rounds or _ROUNDS
    with task("Timing a frame", n_rounds) as advance:
        for _ in range(n_rounds):
            for key, call in calls.items():
                spent = 0.0
                while spent < _TURN_SECONDS:
                    start = perf_counter()
                    call()
                    seconds = perf_counter() - start
                    best[key], spent = min(best[key], 1e3 * seconds), spent + seconds
            advance(1)
    return best


def by_stage(kernel: str, names: Sequence[str], best: Mapping[Any, float]) -> KernelTime:
    """`best` has the time up to the end of each stage, under the kernel and the stage."""
    cumulative = [best[kernel, stage] for stage in names]
    # Noise can make a run seem slower than a longer one that includes it.
    ends = np.minimum.accumulate(cumulative[::-1])[::-1]
    stages = dict(zip(names, np.diff(ends, prepend=0).tolist(), strict=True))
    return KernelTime(kernel, stages, cumulative[-1])
