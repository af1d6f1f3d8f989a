"""The README's picture: the speed-up over the fastest peer."""

import re
from pathlib import Path

from matplotlib.figure import Figure

from benchmarks.common.reporting import save_small_png
from benchmarks.suites import cases

_LABELS = {
    cases.UINT8_SIFT.name: "Encode uint8 SIFT, 256 bits",
    cases.FLOAT_SIFT.name: "Encode float32 SIFT, 256 bits",
    cases.ROOT_SIFT.name: "Encode RootSIFT, 128 bits",
    cases.GIST.name: "Encode 512 floats, 64 bits",
    cases.IMAGE_PAIR.name: "Match 4,000 x 4,000 codes, 256 bits",
    cases.INT8_PROJECTION.name: "Project uint8 SIFT, 256 bits",
    cases.FLOAT_PROJECTION.name: "Project RootSIFT, 256 bits",
}
_KERNEL_NAMES = {"avx512": "AVX-512", "avx2": "AVX2", "neon": "NEON"}
_COLOURS = "#1f5fa8", "#9cc3e6", "#e08a3c"


def _speed_ups(page: str, kernel: str) -> list[float]:
    """The figures for CPUs with this best kernel, or nothing unless all were measured."""
    part = "".join(re.findall(f"<!-- {kernel}-.*?<!-- /", page, re.DOTALL))
    found = dict(re.findall(r"^\| ([^|]+) \|.*?\*\*([\d.]+)x\*\*", part, re.MULTILINE))
    return [float(found[case]) for case in _LABELS] if found.keys() >= _LABELS.keys() else []


def draw(page: str, path: Path) -> None:
    """Plot the figures of docs/benchmarks/codes.md, which holds runs from more than one CPU."""
    cpus = {name: found for key, name in _KERNEL_NAMES.items() if (found := _speed_ups(page, key))}
    every_value = [value for values in cpus.values() for value in values]
    thickness = 0.76 / len(cpus)
    figure = Figure((8, 4.2), dpi=120, layout="constrained")
    axes = figure.subplots()
    for place, (name, values) in enumerate(cpus.items()):
        offset = thickness * (place - (len(cpus) - 1) / 2)
        heights = [line + offset for line in range(len(values))]
        style = {"color": _COLOURS[place], "label": f"A CPU with {name}"}
        bars = axes.barh(heights, [value - 1 for value in values], thickness, left=1, **style)
        labels = [f"{value:.{0 if value >= 10 else 1}f}x" for value in values]
        axes.bar_label(bars, labels, padding=3, fontsize=9)
    axes.axvline(1, color="0.3", linewidth=1)
    axes.set(xscale="log", xlabel="One thread. Log scale.")
    axes.set_xticks([1, 10, 100], ["1x", "10x", "100x"])
    axes.set_xlim(min(1, *every_value) / 1.8, max(every_value) * 1.8)
    axes.set_yticks(range(len(_LABELS)), list(_LABELS.values()))
    axes.invert_yaxis()
    axes.tick_params(axis="y", length=0)
    axes.spines[["top", "right", "left"]].set_visible(False)
    axes.legend(loc="lower right", frameon=False)
    figure.suptitle("Speed-up over the fastest of FAISS, NumPy and OpenCV", fontweight="bold")
    save_small_png(figure, path)
