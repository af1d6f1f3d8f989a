"""Give each peer its fastest OpenBLAS kernel.

NumPy and FAISS each bring a copy of OpenBLAS, which chooses its kernel as it loads. So each kernel
is timed in a subprocess, and each copy is then loaded with its fastest. For that reason this module
must not import NumPy or halfhash at the top.
"""

import json
import os
import platform
import subprocess
import sys
from importlib import import_module
from pathlib import Path
from timeit import repeat
from typing import NamedTuple

# FAISS imports NumPy, so NumPy comes first.
PACKAGES = ("numpy", "faiss")
_OVERRIDES = ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE")
_ARM_CORE_TYPES = ("ARMV8", "NEOVERSEN1", "NEOVERSEV1")


class Trial(NamedTuple):
    seconds: float
    kernel: str
    core_type: str | None


def load_fastest() -> dict[str, str]:
    """Import each package on its fastest kernel, and return the kernels' names."""
    if os.environ.get("HALFHASH_KERNEL") == "avx2":
        trials = [_try("Haswell"), _try("Zen")]
    else:
        trials = [_try(None), *map(_try, json.loads(_run("--list").stdout))]
    kernels = {}
    for package in PACKAGES:
        best = min((trial[package] for trial in trials if trial), key=lambda t: t.seconds)
        _choose(best.core_type)
        import_module(package)
        kernels[package] = _kernel_of(package)
        if kernels[package] != best.kernel:
            raise RuntimeError(
                f"{package} was already loaded on {kernels[package]}, and its best is "
                f"{best.kernel}. Run the benchmarks in a pytest session of their own."
            )
    return kernels


def _choose(core_type: str | None) -> None:
    for variable in _OVERRIDES:
        os.environ.pop(variable, None)
    if core_type:
        os.environ["OPENBLAS_CORETYPE"] = core_type


def _try(core_type: str | None) -> dict[str, Trial]:
    """Each package's time on a core type. Empty if that needs instructions this CPU lacks."""
    _choose(core_type)
    result = _run()
    if result.returncode == 0:
        return {name: Trial(*found, core_type) for name, found in json.loads(result.stdout).items()}
    if core_type is None:
        raise RuntimeError(f"The peers do not run:\n{result.stderr}")
    return {}


def _run(*arguments: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        [sys.executable, "-m", __name__, *arguments],
        cwd=Path(__file__).parents[2],
        capture_output=True,
        text=True,
    )


def _core_types() -> list[str]:
    from halfhash.evaluation import openblas_kernels

    if platform.machine() == "aarch64":
        return list(_ARM_CORE_TYPES)
    return [name for names in openblas_kernels() for name in names]


def _kernel_of(package: str) -> str:
    from halfhash.evaluation import blas_kernel

    return blas_kernel(package)


def _time_packages() -> dict[str, tuple[float, str]]:
    import numpy as np
    from threadpoolctl import threadpool_limits

    from benchmarks.common.peers import faiss_lsh, numpy_projection

    rows = np.random.default_rng(0).random((2_000, 128), np.float32)
    work = {"numpy": numpy_projection(rows, 256), "faiss": faiss_lsh(rows, 256)}
    with threadpool_limits(1):
        return {
            package: (min(repeat(work[package], number=1, repeat=30)), _kernel_of(package))
            for package in PACKAGES
        }


if __name__ == "__main__":
    print(json.dumps(_core_types() if "--list" in sys.argv else _time_packages()))
