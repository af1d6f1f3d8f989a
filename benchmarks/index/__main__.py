"""Measure the index beside FAISS and USearch, and print the tables as Markdown.

HALFHASH_KERNEL=avx2 holds halfhash to AVX2, and FAISS_SIMD_LEVEL=AVX2 does the same for FAISS.
"""

import os
import platform
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path

import faiss

from benchmarks.common.reporting import parse_sections
from benchmarks.index import curves, growth, photos, radius, rows
from halfhash.bindings import available_kernels
from halfhash.evaluation import cpu_name

# Each takes the folder of data sets, and returns Markdown.
SECTIONS: dict[str, Callable[[Path], str]] = {
    "embeddings": rows.embeddings,
    "other-rows": rows.other_rows,
    "photos": photos.report,
    "radius": radius.report,
    "curves": curves.report,
    "growth": growth.report,
}


def main() -> None:
    names, data = parse_sections("benchmarks.index", __doc__, SECTIONS)
    for name in names:
        print(f"<!-- {name} -->\n\n{SECTIONS[name](data)}\n\n<!-- /{name} -->\n", flush=True)
    kernel = os.environ.get("HALFHASH_KERNEL") or available_kernels()[-1]
    print(
        f"Measured on {cpu_name()}, {platform.system()}, with halfhash {version('halfhash')} "
        f"(`{kernel}`), FAISS {version('faiss-cpu')} (`{faiss.SIMDConfig.get_level_name()}`) and "
        f"USearch {version('usearch')}."
    )


if __name__ == "__main__":
    main()
