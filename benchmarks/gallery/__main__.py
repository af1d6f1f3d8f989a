"""Measure the gallery on real photos and on views with known truth, and print Markdown tables."""

import os
import platform
import warnings
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path

import cv2

from benchmarks.common.reporting import parse_sections
from benchmarks.gallery import false_sightings, growth, recognition, views
from halfhash.bindings import available_kernels
from halfhash.evaluation import cpu_name

# Each takes the folder of data sets, and returns Markdown.
SECTIONS: dict[str, Callable[[Path], str]] = {
    "recognition": recognition.report,
    "views": views.report,
    "false-sightings": false_sightings.report,
    "growth": growth.report,
}


def main() -> None:
    names, data = parse_sections("benchmarks.gallery", __doc__, SECTIONS)
    cv2.setNumThreads(1)
    warnings.filterwarnings("ignore", ".*(too little texture|looks like a duplicate)")
    for name in names:
        print(f"<!-- {name} -->\n\n{SECTIONS[name](data)}\n\n<!-- /{name} -->\n", flush=True)
    kernel = os.environ.get("HALFHASH_KERNEL") or available_kernels()[-1]
    print(
        f"Measured on one thread of {cpu_name()}, {platform.system()}, with halfhash "
        f"{version('halfhash')} (`{kernel}`) and OpenCV {cv2.__version__}."
    )


if __name__ == "__main__":
    main()
