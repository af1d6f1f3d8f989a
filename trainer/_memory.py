"""Check before training that the job fits in the available memory."""

import os
import re
from pathlib import Path

# The bytes of a job's main arrays, keyed by the advice that would shrink them.
MemoryEstimate = dict[str, int]

FEWER_ROWS = "Train on a sample of the rows"
FEWER_BITS = "Lower n_bits (--bits), or train on a sample of the rows"


def advice_to_lower(parameter: str) -> str:
    return f"Lower {parameter} (--param {parameter}=N), or train on a sample of the rows"


def add_estimates(*parts: MemoryEstimate) -> MemoryEstimate:
    advice = dict.fromkeys(key for part in parts for key in part)
    return {key: sum(part.get(key, 0) for part in parts) for key in advice}


def check_memory(estimate: MemoryEstimate) -> None:
    needed, free = sum(estimate.values()), free_bytes()
    if free is not None and needed > free:
        raise ValueError(
            f"Training needs about {needed / 1e9:,.2f} GB of memory, and {free / 1e9:,.2f} GB is "
            f"free. {max(estimate, key=estimate.__getitem__)}."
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
