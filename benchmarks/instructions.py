"""Count instructions under QEMU, and write the results into docs/benchmarks/devices.md."""

import re
import subprocess
from collections.abc import Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from importlib.metadata import version

import halfhash
from benchmarks.common.reporting import DOCS, fill_page, markdown_table, parse_sections
from halfhash.bindings import STAGES
from halfhash.evaluation import KernelCosts, count_instructions

PAGE = DOCS / "benchmarks/devices.md"
TARGETS = "linux-arm64", "linux-armv7", "cortex-m55", "cortex-m4"


def rows() -> str:
    heading = "Target", "Instruction set", "Batch", "Single", "int8 projection", "Ratio", "Match"
    lines = []
    for target, kernel in _kernels("sift-256", [*TARGETS, "cortex-m0"]):
        assert kernel.projection is not None
        batch, projection = kernel.batch.median, kernel.projection.median
        numbers = batch, kernel.single.median, projection, projection / batch, kernel.match.median
        lines.append([f"`{target}`", kernel.name, *(f"{number:,.0f}" for number in numbers)])
    return markdown_table(heading, lines)


def pixels() -> str:
    heading = "Target", "Instruction set", *map(str.capitalize, STAGES), "Frame"
    lines = []
    for target, kernel in _kernels("pixels-256", TARGETS):
        if "+dot" not in kernel.name:  # Extraction has no use for the dot product.
            counts = *kernel.stages.values(), sum(kernel.stages.values())
            lines.append([f"`{target}`", kernel.name, *(f"{n / 1000:,.0f}" for n in counts)])
    return markdown_table(heading, lines)


def _kernels(name: str, targets: Iterable[str]) -> Iterator[tuple[str, KernelCosts]]:
    with ProcessPoolExecutor() as processes:
        for report in processes.map(partial(count_instructions, halfhash.load(name)), targets):
            yield from ((report.device, kernel) for kernel in report.kernels)


def _tools() -> str:
    about = subprocess.check_output(["qemu-system-arm", "--version"], text=True)
    qemu = re.findall(r"\d+\.\d+", about)[0]
    return f"Built by zig {version('ziglang')}, and counted by QEMU {qemu}."


SECTIONS = {"rows": rows, "pixels": pixels}


def main() -> None:
    names, _ = parse_sections("benchmarks.instructions", __doc__, SECTIONS, need_data=())
    for name in names:
        fill_page(PAGE, {name: f"{SECTIONS[name]()}\n\n{_tools()}"})


if __name__ == "__main__":
    main()
