"""Real `pixels-256` codes of public photos, and queries from other photos of the same things."""

from collections.abc import Iterator
from functools import cache
from itertools import chain, cycle
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

import halfhash
from halfhash._photos import read_photo
from halfhash._pixels import to_grey
from halfhash.data._tracks.views import ViewSettings, random_view

Codes = NDArray[np.uint8]

N_CODES = 1_000_000
N_KEYPOINTS = 2_000
# Of a query photo's 1,000 strongest keypoints, so many are given the ratio test.
N_TRIED = 100


@cache
def database(data: Path, n_codes: int) -> Codes:
    """The photos give a little over a million codes, and rendered views of them give the rest."""
    pictures = sorted(data.glob("recognition/pictures/*.jpg"))
    others = [*sorted(data.glob("recognition/others/*.jpg")), *sorted(data.glob("solid/*/*.png"))]
    if not pictures or not others:
        raise ValueError(f"{data} has no photos in recognition/. See docs/benchmarks/README.md.")
    # A view of a picture that the queries show would be a second right answer.
    images = chain(pictures, others, _views(others))
    parts, total = [], 0
    while total < n_codes:
        parts.append(halfhash.extract(next(images), n_keypoints=N_KEYPOINTS).codes)
        total += len(parts[-1])
    return np.concatenate(parts)[:n_codes]


@cache
def queries(data: Path) -> tuple[Codes, Codes]:
    """A half for tuning and a half for testing, which share no photo and no pictured thing."""
    rng = np.random.default_rng(0)
    halves: tuple[list[Codes], list[Codes]] = [], []
    for path in sorted(data.glob("recognition/photos/*.jpg")):
        thing = int(path.name.split(".")[0].split("-")[1])
        halves[thing % 2].append(rng.permutation(halfhash.extract(path).codes)[:N_TRIED])
    tune, test = (
        rng.permutation(tried[halfhash.match(tried, database(data, N_CODES), mutual=False)[:, 0]])
        for tried in map(np.concatenate, halves)
    )
    return tune, test


def _views(paths: list[Path]) -> Iterator[NDArray[np.uint8]]:
    rng = np.random.default_rng(0)
    for path in cycle(paths):
        yield random_view(to_grey(read_photo(path)), ViewSettings(), rng)[0]
