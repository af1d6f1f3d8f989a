"""How much memory this process may still take."""

import os
import re
from pathlib import Path

# For its scale space, as measured with OpenCV.
_SIFT_BYTES_PER_PIXEL = 250


def check_memory_for_sift(height: int, width: int) -> None:
    """Without this, the system kills the process or OpenCV raises an error of its own."""
    needed, free = _SIFT_BYTES_PER_PIXEL * height * width, free_bytes()
    if free is not None and needed > free:
        raise ValueError(
            f"SIFT needs about {needed / 1e9:,.2f} GB of memory for {width:,} x {height:,} pixels, "
            f"and {free / 1e9:,.2f} GB is free. Use smaller images."
        )


def free_bytes() -> int | None:
    """The smallest of the system's, the container's and `ulimit -v`'s limits, or None."""
    limits = []
    if (available := _number("/proc/meminfo", "MemAvailable:")) is not None:
        limits.append(1024 * (available + (_number("/proc/meminfo", "SwapFree:") or 0)))
    elif "SC_PHYS_PAGES" in getattr(os, "sysconf_names", ()):
        limits.append(os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE"))
    if container := _number("/sys/fs/cgroup/memory.max", ""):
        limits.append(container - (_number("/sys/fs/cgroup/memory.stat", "anon") or 0))
    if addresses := _number("/proc/self/limits", "Max address space"):
        limits.append(addresses - 1024 * (_number("/proc/self/status", "VmSize:") or 0))
    return max(min(limits), 0) if limits else None


def _number(path: str, label: str) -> int | None:
    try:
        found = re.search(rf"^{label}\s*(\d+)", Path(path).read_text(), re.MULTILINE)
    except OSError:
        return None
    return int(found[1]) if found else None
