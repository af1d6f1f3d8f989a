"""Time each stage of the work on a frame on this CPU, beside OpenCV's ORB and SIFT."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from time import perf_counter
from typing import Any

import numpy as np

from halfhash import export
from halfhash._extras import is_installed, require
from halfhash._files import StrPath
from halfhash._photos import read_grey
from halfhash._pixels import Image
from halfhash._progress import task
from halfhash.bindings import (
    Gallery,
    Model,
    available_kernels,
    extract,
    extraction_stages,
    finding_stages,
)
from halfhash.data import SAMPLE_PHOTO
from halfhash.evaluation._timing import cpu_name

Calls = Mapping[str, Callable[[], Any]]

_ORB_KEYPOINTS = 1000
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
class FrameTime:
    """The best times for one photo, on one thread.

    Attributes
    ----------
    kernels
        Each kernel of this CPU, slowest first.
    python
        The whole call of `extract` or `Gallery.find`. `n_found` counts keypoints or sightings.
    peers, opencv
        OpenCV's extractors, and its version. Without OpenCV, empty and None.
    """

    width: int
    height: int
    cpu: str
    kernels: tuple[KernelTime, ...]
    python: CallTime
    peers: tuple[CallTime, ...]
    opencv: str | None


@dataclass(frozen=True)
class ExtractionTime(FrameTime):
    n_keypoints: int  # as asked for


@dataclass(frozen=True)
class RecognitionTime(FrameTime):
    n_pictures: int


def extraction_time(model: Model, photo: StrPath | None, n_keypoints: int) -> ExtractionTime:
    """The photo is made grey beforehand. With None, it takes the bundled one."""
    return time_extraction(model, read_grey(photo or SAMPLE_PHOTO), n_keypoints)


def time_extraction(
    model: Model, image: Image, n_keypoints: int, n_rounds: int | None = None
) -> ExtractionTime:
    """As `extraction_time`, for a grey or RGB array."""
    stages = {k: extraction_stages(image, model, n_keypoints, k) for k in available_kernels()}
    whole = partial(extract, image, model, n_keypoints)
    times = _time_frame(image, stages, whole, n_keypoints, n_rounds, with_sift=True)
    return ExtractionTime(**vars(times), n_keypoints=n_keypoints)


def recognition_time(gallery: Gallery, photo: StrPath | None = None) -> RecognitionTime:
    """With no photo, it takes the bundled one, and adds a part of it to a copy of the gallery."""
    gallery.check()
    grey = read_grey(photo or SAMPLE_PHOTO)
    if photo is None:
        gallery = export.with_picture_from(gallery, grey)
    stages = {kernel: finding_stages(gallery, grey, kernel) for kernel in available_kernels()}
    times = _time_frame(grey, stages, partial(gallery.find, grey), _ORB_KEYPOINTS)
    return RecognitionTime(**vars(times), n_pictures=len(gallery))


def _time_frame(
    image: Image,
    stages: Mapping[str, Calls],
    whole: Callable[[], Any],
    n_peer_keypoints: int,
    n_rounds: int | None = None,
    *,
    with_sift: bool = False,
) -> FrameTime:
    """`stages` has the calls of each kernel, and `whole` is the Python call."""
    parts: dict[Any, Callable[[], Any]] = {
        (kernel, stage): call for kernel in stages for stage, call in stages[kernel].items()
    }
    with _opencv_on_one_thread() as cv2:
        calls = {
            "halfhash": whole,
            **(_peers(cv2, image, n_peer_keypoints, with_sift) if cv2 else {}),
        }
        counts = {name: len(call()) for name, call in calls.items()}
        best = _best_milliseconds({**parts, **calls}, n_rounds)
    python, *peers = (CallTime(name, count, best[name]) for name, count in counts.items())
    return FrameTime(
        width=image.shape[1],
        height=image.shape[0],
        cpu=cpu_name(),
        kernels=tuple(_by_stage(kernel, list(stages[kernel]), best) for kernel in stages),
        python=python,
        peers=tuple(peers),
        opencv=cv2.__version__ if cv2 else None,
    )


@contextmanager
def _opencv_on_one_thread() -> Iterator[Any]:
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


def _peers(cv2: Any, image: Image, n_keypoints: int, with_sift: bool) -> Calls:
    """Calls that detect and describe, and return the keypoints."""
    height, width = image.shape[:2]
    detectors = {}
    # ORB fails if the smallest level of its pyramid would be empty.
    if min(height, width) > 1:
        detectors["ORB"] = cv2.ORB_create(n_keypoints)
    if with_sift and height * width <= _MAX_SIFT_PIXELS:
        detectors["SIFT"] = cv2.SIFT_create(n_keypoints)
    pixels = image if image.ndim == 2 else cv2.cvtColor(image, cv2.COLOR_RGB2BGR)

    def run(detector: Any) -> Any:
        return detector.detectAndCompute(pixels, None)[0]

    return {name: partial(run, detector) for name, detector in detectors.items()}


def _best_milliseconds(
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


def _by_stage(kernel: str, names: Sequence[str], best: Mapping[Any, float]) -> KernelTime:
    """`best` has the time up to the end of each stage, under the kernel and the stage."""
    cumulative = [best[kernel, stage] for stage in names]
    # Noise can make a run seem slower than a longer one that includes it.
    ends = np.minimum.accumulate(cumulative[::-1])[::-1]
    stages = dict(zip(names, np.diff(ends, prepend=0).tolist(), strict=True))
    return KernelTime(kernel, stages, cumulative[-1])
