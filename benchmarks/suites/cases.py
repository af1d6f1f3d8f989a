"""The inputs and the contenders' names, which the suites and the page share."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

import numpy as np

from benchmarks.common import models, peers
from benchmarks.common.datasets import cifar10_gist
from benchmarks.common.sift10k import paper_protocol
from halfhash import Model
from halfhash.bindings import Rows, available_kernels

N_ROWS = 10_000
FASTEST = os.environ.get("HALFHASH_KERNEL") or available_kernels()[-1]
KERNELS = tuple(available_kernels()[: available_kernels().index(FASTEST) + 1])
ROW_BY_ROW = f"{FASTEST}, one C call a row"
READING = "reading the input"
PEERS = tuple(peers.ENCODERS)


@cache
def _sift(data: Path) -> Rows:
    return paper_protocol(data / "siftsmall").base.astype(np.uint8)


def _float_sift(data: Path) -> Rows:
    return _sift(data).astype(np.float32)


def _root_sift(data: Path) -> Rows:
    """These are not whole numbers, so the encoder cannot narrow them to bytes."""
    return np.sqrt(_sift(data) / _sift(data).sum(axis=1, keepdims=True)).astype(np.float32)


def _gist(data: Path) -> Rows:
    return cifar10_gist(data).X[:N_ROWS].copy()


def _embeddings(n_features: int, _: Path) -> Rows:
    return np.random.default_rng(0).standard_normal((N_ROWS, n_features), np.float32)


@dataclass(frozen=True)
class Encoding:
    name: str
    load_rows: Callable[[Path], Rows]
    model: Model
    # For a projection: the type of its products, and how many a row needs.
    products: tuple[str, int] = ("", 0)


UINT8_SIFT = Encoding("uint8 x 128, 256 bits, SIFT", _sift, models.half_model(128, 256))
ROOT_SIFT = Encoding("float32 x 128, 128 bits, RootSIFT", _root_sift, models.half_model(128, 128))
FLOAT_SIFT = Encoding("float32 x 128, 256 bits, SIFT", _float_sift, UINT8_SIFT.model)
GIST = Encoding("float32 x 512, 64 bits, GIST", _gist, models.half_model(512, 64))
EMBEDDINGS = [
    Encoding(f"float32 x {n}, 256 bits, random", partial(_embeddings, n), models.half_model(n, 256))
    for n in (384, 512, 768)
]
ENCODINGS = [UINT8_SIFT, ROOT_SIFT, FLOAT_SIFT, GIST, *EMBEDDINGS]

INT8_PROJECTION = Encoding(
    f"{UINT8_SIFT.name}, int8 weights", _sift, models.int8_model(128, 256), ("int8", 128 * 256)
)
FLOAT_PROJECTION = Encoding(
    "float32 x 128, 256 bits, RootSIFT, float weights",
    _root_sift,
    models.float_model(128, 256),
    ("float", 128 * 256),
)
PROJECTIONS = [
    INT8_PROJECTION,
    FLOAT_PROJECTION,
    Encoding(
        f"{FLOAT_SIFT.name}, int8 weights", _float_sift, INT8_PROJECTION.model, ("int8", 128 * 256)
    ),
    Encoding(
        f"{UINT8_SIFT.name}, 3 sines a bit",
        _sift,
        models.sine_model(128, 256, 3),
        ("float", 3 * 128 * 256),
    ),
    Encoding(
        f"{UINT8_SIFT.name}, 300 anchors",
        _sift,
        models.rbf_model(128, 256, 300),
        ("float", 300 * (128 + 256)),
    ),
]


@dataclass(frozen=True)
class Search:
    n_queries: int
    n_database: int
    n_bits: int
    k: int = 2

    @property
    def name(self) -> str:
        wanted = "" if self.k == 2 else f" {self.k} nearest,"
        return f"{self.n_queries:,} x {self.n_database:,} codes, {self.n_bits} bits,{wanted} a pair"


IMAGE_PAIR = Search(4_000, 4_000, 256)
MILLION = Search(1, 1_000_000, 256)
SEARCHES = [Search(4_000, 4_000, 128), IMAGE_PAIR, Search(512, 20_000, 384, k=100), MILLION]
FAISS = ("FAISS, heap", "FAISS, counting")
OPENCV = "OpenCV BFMatcher"

ROW_TYPES = {f"One {np.dtype(kind)} row": kind for kind in (np.uint8, np.float32)}
EMPTY_CALL = "an empty cffi call"
START_UP = "`import halfhash`, `load` and one `encode`"
IMPORT_NUMPY = "`import numpy`"
