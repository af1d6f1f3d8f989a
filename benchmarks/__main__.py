"""Measure speed and memory, and write the results into docs/benchmarks/."""

import os
import platform
from collections.abc import Callable, Iterable
from functools import cache, partial
from importlib.metadata import version
from pathlib import Path

import cv2

from benchmarks.accuracy import pixels as pixel_accuracy
from benchmarks.common.limits import measure_peaks
from benchmarks.common.reporting import DOCS, fill_page, parse_sections
from benchmarks.page import plot, rows, tables
from benchmarks.scaling import bsh, large_files, methods, pixels, sweep, web_search
from benchmarks.suites.cases import FASTEST
from benchmarks.suites.run import Times, three_passes
from halfhash.evaluation import cpu_name

CODES, PICTURES = DOCS / "benchmarks/codes.md", DOCS / "benchmarks/pictures.md"
# These sections have a table on the page for each kind of CPU, named for its best kernel.
BY_KERNEL = ("encoding", "projections", "search", "sweep")
NEED_DATA = ("pixels", "pixel-accuracy", "encoding", "projections", "training", "methods")

_peaks = cache(measure_peaks)


def _beside_peers(
    name: str, select: str, make_rows: Callable[[Times], Iterable[rows.Row]], data: Path
) -> str:
    suite = three_passes(name, data, select)
    return (
        f"{tables.speed(make_rows(suite.times))}\n\n"
        f"Python {platform.python_version()}, halfhash {version('halfhash')}, "
        f"NumPy {version('numpy')} (BLAS: {suite.blas['numpy']}), "
        f"FAISS {version('faiss-cpu')} (BLAS: {suite.blas['faiss']}), OpenCV {cv2.__version__}."
    )


# Each takes the folder of data sets, and returns Markdown.
SECTIONS: dict[str, Callable[[Path], str]] = {
    "pixels": pixels.report,
    "pixel-accuracy": pixel_accuracy.report,
    "encoding": partial(_beside_peers, "encoding", "not projection and not scalar", rows.encoding),
    "projections": partial(
        _beside_peers,
        "encoding",
        "projection and not scalar",
        lambda t: rows.projections(t, _peaks()),
    ),
    "search": partial(_beside_peers, "search", "not scalar", lambda t: rows.search(t, _peaks())),
    "sweep": lambda _: sweep.summary(),
    "web-search": lambda _: web_search.report(),
    "calls": partial(_beside_peers, "calls", "", rows.calls),
    "training": lambda data: tables.training(three_passes("training", data, best=False)),
    "methods": lambda data: tables.methods(methods.measure_all(data)),
    "bsh": lambda _: tables.bsh(bsh.measure_all()),
    # This is last because its mapped input raises the peak memory that child processes inherit.
    "streaming": lambda _: tables.large_files(large_files.measure_all()),
}


def main() -> None:
    names, data = parse_sections("benchmarks", __doc__, SECTIONS, NEED_DATA)
    held = "held to " * ("HALFHASH_KERNEL" in os.environ)
    machine = f"{cpu_name()} ({held}`{FASTEST}`), {os.cpu_count()} cores, {platform.system()}."
    for name in names:
        marker = f"{FASTEST}-{name}" if name in BY_KERNEL else name
        page = PICTURES if name.startswith("pixel") else CODES
        fill_page(page, {marker: f"{SECTIONS[name](data)}\n\nMeasured on {machine}"})
    plot.draw(CODES.read_text("utf-8"), DOCS / "images/speed.png")


if __name__ == "__main__":
    main()
