"""The choice of kernel: the runtime's routines for one instruction set, such as AVX2."""

import os

from halfhash.bindings._native.runtime import ffi, lib

CPU_FEATURES: int = lib.glue_cpu_features()


def _masks() -> dict[str, int]:
    """Each kernel's CPU feature mask. The fastest gets every feature, others only their own."""
    masks, kernel = {}, lib.glue_kernels()
    while kernel.name:
        if CPU_FEATURES & kernel.needs == kernel.needs:
            masks[ffi.string(kernel.name).decode()] = kernel.needs
        kernel += 1
    return masks | {list(masks)[-1]: CPU_FEATURES}


_MASKS = _masks()


def available_kernels() -> list[str]:
    """This CPU's kernels, slowest first."""
    return list(_MASKS)


def cpu_mask(kernel: str | None = None) -> int:
    """The features that `kernel` may use: by default the one in HALFHASH_KERNEL, or the best."""
    name = kernel or os.environ.get("HALFHASH_KERNEL")
    if not name:
        return CPU_FEATURES
    if name not in _MASKS:
        raise ValueError(
            f"HALFHASH_KERNEL is {name!r}, which is not a kernel of this CPU. "
            f"Unset it, or choose from: {', '.join(_MASKS)}."
        )
    return _MASKS[name]
