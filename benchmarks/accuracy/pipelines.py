"""Pipelines that match two images, all scored and timed in the same way."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from timeit import repeat
from typing import Any

import cv2
import faiss
import numpy as np
from threadpoolctl import threadpool_limits

import halfhash
from halfhash._photos import read_grey
from halfhash._pixels import Image
from halfhash.data import load_sample
from halfhash.evaluation import (
    N_KEYPOINTS,
    Pair,
    PairFiles,
    Search,
    View,
    cpu_name,
    find_pairs,
    score_pairs,
)

# From an image to OpenCV's keypoints and descriptors.
Extractor = Callable[[Image], tuple[Any, Any]]

_RUNS = 9
# The sampling windows that OpenCV's TEBLID documents for each detector.
_TEBLID_SCALE = {"SIFT": 6.75, "ORB": 1.0}


@dataclass(frozen=True)
class Pipeline:
    """The first of `searches` gives the score, and the fastest gives the time."""

    name: str
    extract: Extractor
    encode: Callable[[Any], Any] | None
    searches: dict[str, Callable[[Any, Any], Any]]


def report(root: str, pair_name: str, model_names: list[str], faiss_blas: str) -> str:
    if not hasattr(cv2, "xfeatures2d"):
        raise SystemExit("TEBLID needs OpenCV's contrib build. Run: make image-pair")
    pairs = find_pairs(root)
    named = {f"{pair.sequence}/{pair.other.stem}": pair for pair in pairs}
    if pair_name not in named:
        raise SystemExit(f"{root} has no {pair_name}. Give a --pair such as {next(iter(named))}.")
    chosen, pipelines = named[pair_name], list(_pipelines(model_names))
    scores = [(_score(p, [chosen]), _score(p, pairs)) for p in pipelines]
    cv2.setNumThreads(1)
    faiss.omp_set_num_threads(1)
    with threadpool_limits(1):
        rows = [_row(p, chosen, *both) for p, both in zip(pipelines, scores, strict=True)]
    height, width = read_grey(chosen.first).shape
    return "\n".join(
        [
            f"| Descriptor | Bytes | Score, this pair | Score, {len(pairs)} pairs "
            "| Extract, ms | Encode, ms | Match, ms | Total, ms | Matcher |",
            "|---|--:|--:|--:|--:|--:|--:|--:|---|",
            *rows,
            f"\nThe pair is {chosen.first.stem} and {chosen.other.stem} of {chosen.sequence}, "
            f"{width} x {height}, with {N_KEYPOINTS:,} keypoints each. Best of {_RUNS} runs on "
            f"one thread\nof {cpu_name()}, with OpenCV {cv2.__version__} and "
            f"FAISS {faiss.__version__} on {faiss_blas}.",
        ]
    )


def _pipelines(model_names: list[str]) -> Iterator[Pipeline]:
    detectors = {"SIFT": cv2.SIFT_create(N_KEYPOINTS), "ORB": cv2.ORB_create(N_KEYPOINTS)}
    sift, orb = (partial(d.detectAndCompute, mask=None) for d in detectors.values())
    hamming = {"FAISS": _faiss_hamming, "OpenCV": _brute_force(cv2.NORM_HAMMING)}
    euclidean = {"FAISS": partial(faiss.knn, k=2), "OpenCV": _brute_force(cv2.NORM_L2)}
    own: dict[str, Search] = {"halfhash": partial(halfhash.knn, n_jobs=1)}
    for name in model_names:
        yield Pipeline(f"`{name}`", sift, halfhash.load(name).encode, own)
    yield Pipeline("SIFT", sift, None, euclidean)
    for n_bits in (64, 128, 256):
        rotate_data = train_thresholds = True
        index = faiss.IndexLSH(128, n_bits, rotate_data, train_thresholds)
        index.train(load_sample().descriptors.astype(np.float32))
        yield Pipeline(f"FAISS LSH of SIFT, {n_bits} bits", sift, index.sa_encode, hamming)
    for name, detector in detectors.items():
        yield Pipeline(f"TEBLID at {name} keypoints", _teblid(detector, name), None, hamming)
    yield Pipeline("ORB", orb, None, hamming)


def _teblid(detector: Any, name: str) -> Extractor:
    contrib = cv2.xfeatures2d
    teblid = contrib.TEBLID_create(_TEBLID_SCALE[name], contrib.TEBLID_SIZE_256_BITS)
    return lambda image: teblid.compute(image, detector.detect(image, None))


def _faiss_hamming(a: Any, b: Any) -> Any:
    index = faiss.IndexBinaryFlat(8 * b.shape[1])
    index.add(b)
    return index.search(a, 2)


def _brute_force(norm: int) -> Callable[[Any, Any], Any]:
    """BFMatcher's search, without the cost of making a Python object for each match."""
    kind = cv2.CV_32S if norm == cv2.NORM_HAMMING else cv2.CV_32F
    return lambda a, b: cv2.batchDistance(a, b, kind, normType=norm, K=2)


@cache
def _extracted(extract: Extractor, path: Path) -> View:
    keypoints, descriptors = extract(read_grey(path))
    return View(np.array([keypoint.pt for keypoint in keypoints]), descriptors)


def _view(pipeline: Pipeline, path: Path) -> View:
    view = _extracted(pipeline.extract, path)
    return View(view.points, pipeline.encode(view.descriptors)) if pipeline.encode else view


def _score(pipeline: Pipeline, files: list[PairFiles]) -> float:
    view = partial(_view, pipeline)
    pairs = [Pair(f.sequence, view(f.first), view(f.other), f.homography) for f in files]
    return score_pairs(pairs, next(iter(pipeline.searches.values()))).mean_average_precision


def _milliseconds(work: Callable[[], object]) -> float:
    return 1e3 * min(repeat(work, number=1, repeat=_RUNS))


@cache
def _extraction_time(extract: Extractor, paths: tuple[Path, Path]) -> float:
    images = [read_grey(path) for path in paths]
    return _milliseconds(lambda: [extract(image) for image in images])


def _row(pipeline: Pipeline, pair: PairFiles, score: float, overall: float) -> str:
    paths, encoder = (pair.first, pair.other), pipeline.encode
    rows = [_extracted(pipeline.extract, path).descriptors for path in paths]
    a, b = (_view(pipeline, path).descriptors for path in paths)
    extract = _extraction_time(pipeline.extract, paths)
    encode = _milliseconds(lambda: [encoder(side) for side in rows]) if encoder else 0
    match, matcher = min(
        (_milliseconds(partial(search, a, b)), name) for name, search in pipeline.searches.items()
    )
    # SIFT's floats are whole numbers that fit a byte, so every column is counted as one.
    return (
        f"| {pipeline.name} | {a.shape[1]} | {score:.3f} | {overall:.3f} | {extract:.0f} "
        f"| {f'{encode:.2f}' if encoder else '-'} | {match:.1f} "
        f"| {extract + encode + match:.0f} | {matcher} |"
    )
