"""The native extensions. All other settings are in pyproject.toml."""

import sys
from pathlib import Path

import numpy as np
from Cython.Build import cythonize
from setuptools import Extension, setup

SELECTION = Path("trainer/_selection")
NATIVE = SELECTION / "native"
# The compiler must not fuse multiply-adds, so that a seed gives the same model on every CPU.
FLAGS = ["/O2"] if sys.platform == "win32" else ["-O3", "-ffp-contract=off"]
SHORTCUT = Extension(
    "halfhash.bindings._native.shortcut",
    sources=["bindings/_native/shortcut.pyx"],
    include_dirs=[np.get_include()],
    define_macros=[("NPY_NO_DEPRECATED_API", "NPY_2_0_API_VERSION")],
)


def training_loop(pyx: Path) -> Extension:
    """The extension `NAME_loop.pyx`, linked with `native/NAME*.c`."""
    name = pyx.stem.removesuffix("_loop")
    return Extension(
        f"halfhash.trainer._selection.{pyx.stem}",
        sources=[str(path) for path in (pyx, *sorted(NATIVE.glob(f"{name}*.c")))],
        depends=[str(path) for path in sorted(NATIVE.glob("*.h"))],
        include_dirs=[str(NATIVE)],
        extra_compile_args=FLAGS,
    )


setup(
    cffi_modules=["bindings/_native/build.py:builder"],
    ext_modules=cythonize(
        [SHORTCUT, *map(training_loop, sorted(SELECTION.glob("*.pyx")))],
        build_dir="build/cython",
    ),
)
