"""The baseline for encoding time: a random projection through NumPy's BLAS.

OpenBLAS chooses its kernel when it loads. It chooses a slow one on a CPU newer than itself, or when
OPENBLAS_CORETYPE says so. That would overstate halfhash's speed-up, so it is detected here.
"""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import threadpool_info

from halfhash.bindings import Rows, available_kernels

# By halfhash's instruction set. Arm is left out: its kernels are tuned per core, and not ranked.
_OPENBLAS_KERNELS = {
    "avx2": ("Haswell", "Zen"),
    "avx512": ("SkylakeX", "Cooperlake", "SapphireRapids"),
}

# A block's floats and products stay in the cache, which a whole batch's would not.
_BLOCK_ROWS = 2_048


class Projection:
    """Bit k is `x @ weights[:, k] > 0`, in float32."""

    def __init__(self, n_features: int, n_bits: int) -> None:
        self.weights = np.random.default_rng(0).random((n_features, n_bits), np.float32)
        self.weights -= 0.5

    def encode(self, rows: Rows) -> NDArray[np.uint8]:
        starts = range(0, len(rows), _BLOCK_ROWS)
        return np.concatenate([self.encode_block(rows[i : i + _BLOCK_ROWS]) for i in starts])

    def encode_block(self, rows: Rows) -> NDArray[np.uint8]:
        """The codes of a few rows, or of one 1-D row."""
        products = rows.astype(np.float32, copy=False) @ self.weights
        return np.packbits(products > 0, axis=-1, bitorder="little")


def blas_kernel(package: str = "numpy") -> str:
    """The BLAS that an imported package uses, such as "openblas 0.3.31 SkylakeX"."""
    # threadpoolctl can neither see nor limit Accelerate, and would name another package's BLAS.
    built_with = np.show_config("dicts")["Build Dependencies"]["blas"]["name"]
    if package == "numpy" and built_with == "accelerate":
        return "accelerate"
    loaded = [library for library in threadpool_info() if library["user_api"] == "blas"]
    # A wheel brings its own copy in `PACKAGE.libs` or `PACKAGE/.dylibs`. Other builds share one.
    bundled = [lib for lib in loaded if package in "/".join(Path(lib["filepath"]).parts[-3:-1])]
    for library in bundled or loaded:
        fields = (library.get(key) for key in ("internal_api", "version", "architecture"))
        return " ".join(filter(None, fields))
    return "unknown"


def openblas_kernels() -> list[tuple[str, ...]]:
    """OpenBLAS's kernels for each x86 instruction set of this CPU, slowest first."""
    return [_OPENBLAS_KERNELS[name] for name in available_kernels() if name in _OPENBLAS_KERNELS]


def faster_kernel(blas: str) -> str | None:
    """Return the OpenBLAS kernel for this CPU's widest vectors, if `blas` runs a slower one."""
    # A build for one CPU names its kernel in capitals.
    words, runnable = blas.lower().split(), openblas_kernels()
    if words[0] != "openblas" or not runnable:
        return None
    return None if words[-1] in map(str.lower, runnable[-1]) else runnable[-1][0]
