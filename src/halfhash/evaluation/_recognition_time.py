"""Time each stage from a frame to its sightings on this CPU, beside OpenCV's ORB."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from halfhash import export
from halfhash._files import StrPath
from halfhash._photos import read_grey
from halfhash.bindings import FIND_STAGES, Gallery, available_kernels, finding_stages
from halfhash.data import SAMPLE_PHOTO
from halfhash.evaluation._extraction_time import (
    CallTime,
    KernelTime,
    best_milliseconds,
    by_stage,
    opencv_on_one_thread,
)
from halfhash.evaluation._timing import cpu_name

_ORB_KEYPOINTS = 1000


@dataclass(frozen=True)
class RecognitionTime:
    """The best times on one thread. The fields are as those of `ExtractionTime`.

    `python` is the whole call of `Gallery.find`, and its `n_found` counts sightings. The one peer
    is ORB, which only extracts keypoints.
    """

    n_pictures: int
    width: int
    height: int
    cpu: str
    kernels: tuple[KernelTime, ...]
    python: CallTime
    peers: tuple[CallTime, ...]
    opencv: str | None


def recognition_time(gallery: Gallery, photo: StrPath | None = None) -> RecognitionTime:
    """With no photo, it takes the bundled one, and adds a part of it to a copy of the gallery."""
    gallery.check()
    grey = read_grey(SAMPLE_PHOTO if photo is None else photo)
    if photo is None:
        gallery = export.with_picture_from(gallery, grey)
    kernels = available_kernels()
    stages: dict[Any, Callable[[], Any]] = {
        (kernel, stage): call
        for kernel in kernels
        for stage, call in finding_stages(gallery, grey, kernel).items()
    }
    calls: dict[str, Callable[[], Any]] = {"halfhash": partial(gallery.find, grey)}
    with opencv_on_one_thread() as cv2:
        # ORB fails if the smallest level of its pyramid would be empty.
        if cv2 and min(grey.shape) > 1:
            orb = cv2.ORB_create(_ORB_KEYPOINTS)
            calls["ORB"] = lambda: orb.detectAndCompute(grey, None)[0]
        counts = {name: len(call()) for name, call in calls.items()}
        best = best_milliseconds({**stages, **calls})
    python, *peers = (CallTime(name, count, best[name]) for name, count in counts.items())
    return RecognitionTime(
        n_pictures=len(gallery),
        width=grey.shape[1],
        height=grey.shape[0],
        cpu=cpu_name(),
        kernels=tuple(by_stage(kernel, FIND_STAGES, best) for kernel in kernels),
        python=python,
        peers=tuple(peers),
        opencv=cv2.__version__ if cv2 else None,
    )
