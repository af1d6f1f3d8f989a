"""Measure every speed and memory target, and write docs/benchmarks.md: `make bench`."""

import argparse
import os
import platform
from collections.abc import Callable, Mapping
from importlib.metadata import version
from pathlib import Path
from typing import Any

import cv2

from benchmarks import (
    bsh_scale,
    limits,
    speed_plot,
    speed_rows,
    streaming,
    suites,
    sweep,
    tables,
    training_cost,
)
from benchmarks.reporting import Cache, fill_page
from benchmarks.test_encoding import FASTEST
from halfhash.evaluation import cpu_name
from halfhash.trainer._registry import METHODS

ROOT = Path(__file__).parent.parent
PAGE = ROOT / "docs/benchmarks.md"
CACHE = Cache(ROOT / "build/bench")
SECTIONS: dict[str, Callable[[], Any]] = {
    "peaks": limits.measure_peaks,
    "encoding": lambda: suites.median_of_three("encoding"),
    "calls": lambda: suites.median_of_three("calls"),
    "sweep": sweep.summary,
    "projections": lambda: suites.median_of_three("projections"),
    "search": lambda: suites.median_of_three("search"),
    "training": lambda: suites.median_of_three("training", "half_rank", select="not sift[1]"),
    "methods": lambda: {name: training_cost.cost_alone(name) for name in METHODS},
    "bsh": bsh_scale.measure_all,
    # Last, as a child process inherits the peak memory of this one, which the mapped input raises.
    "streaming": streaming.measure_all,
}


def _machine(blas: Mapping[str, str]) -> str:
    return (
        f"{cpu_name()}, {os.cpu_count()} cores, {platform.system()}. "
        f"Python {platform.python_version()}, halfhash {version('halfhash')}, "
        f"NumPy {version('numpy')} (BLAS: {blas['numpy']}), "
        f"FAISS {version('faiss-cpu')} (BLAS: {blas['faiss']}), OpenCV {cv2.__version__}."
    )


def _kernel_tables(results: Mapping[str, Any]) -> list[str]:
    return [
        tables.speed(speed_rows.encoding(results["encoding"])),
        tables.speed(speed_rows.projections(results["projections"], results["peaks"])),
        tables.speed(speed_rows.search(results["search"], results["peaks"])),
        results["sweep"],
    ]


def write_page(results: Mapping[str, Any]) -> None:
    """Each kind of CPU has its own part of the page, named for its best kernel."""
    machine = _machine(results["encoding"]["blas"])
    blocks = {
        FASTEST: "\n\n".join([machine, *_kernel_tables(results)]),
        "machine": f"From here on, the figures are from the CPU whose best kernel is `{FASTEST}`.",
        "calls": tables.speed(speed_rows.calls(results["calls"])),
        "training": tables.training(results["training"]),
        "methods": tables.methods(results["methods"]),
        "bsh": tables.bsh(results["bsh"]),
        "streaming": tables.large_files(results["streaming"]),
    }
    fill_page(PAGE, blocks)
    speed_plot.draw(PAGE.read_text("utf-8"), PAGE.parent / "images/speed.png")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    names = ", ".join(SECTIONS)
    parser.add_argument("sections", nargs="*", help=f"measure only these again: {names}")
    parser.add_argument("--resume", action="store_true", help="measure only what has no result")
    options = parser.parse_args()
    if unknown := set(options.sections) - set(SECTIONS):
        parser.error(f"{', '.join(sorted(unknown))} is no section. Choose from: {names}.")

    for name in options.sections or (() if options.resume else SECTIONS):
        CACHE.forget("section", name)
    write_page({name: CACHE.get({"section": name}, run) for name, run in SECTIONS.items()})
    print("Wrote docs/benchmarks.md and docs/images/speed.png.")


if __name__ == "__main__":
    main()
