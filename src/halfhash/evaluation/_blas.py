"""Which BLAS kernel is loaded, and whether this CPU could run a faster one.

OpenBLAS settles on a kernel as it loads. It takes a slow one on a CPU newer than itself, or when
OPENBLAS_CORETYPE says so, and a ratio to a product on that kernel flatters halfhash.
"""

from pathlib import Path

from threadpoolctl import threadpool_info

from halfhash.bindings import available_kernels

# Under halfhash's names for the instruction sets. Arm's kernels suit a core, and have no order.
_OPENBLAS_KERNELS = {
    "avx2": ("Haswell", "Zen"),
    "avx512": ("SkylakeX", "Cooperlake", "SapphireRapids"),
}


def blas_kernel(package: str = "numpy") -> str:
    """The BLAS that an imported package uses, such as "openblas 0.3.31 SkylakeX"."""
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
    """An OpenBLAS kernel for this CPU's widest vectors, if `blas` is OpenBLAS on any other."""
    # A build for one CPU names its kernel in capitals.
    words, runnable = blas.lower().split(), openblas_kernels()
    if words[0] != "openblas" or not runnable:
        return None
    return None if words[-1] in map(str.lower, runnable[-1]) else runnable[-1][0]
