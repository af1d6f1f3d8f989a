"""Estimate the NEON kernels' cycles with llvm-mca, from the instructions that QEMU ran."""

import json
import os
import re
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

import halfhash
from benchmarks.common.reporting import fill_page, markdown_table
from benchmarks.instructions import PAGE

CORES = {"Cortex-A55": "cortex-a55", "Cortex-A710": "cortex-a710"}
# For each model, the harness's jobs to show.
JOBS = {
    "sift-256": {
        "batch": "Coding a row, in a batch",
        "projection": "int8 projection of a row",
        "match": "Matching a pair of codes",
    },
    "pixels-256": {"until_encode": "Keypoints and codes of a frame"},
}
# A long trace is sampled in this many evenly spaced runs.
N_RUNS, RUN_LENGTH = 100, 2_000
_BRANCH = re.compile(r"(b|b\.\w+|bl|blr|br|ret|cbn?z|tbn?z|svc)\b")


def disassemble(program: Path) -> dict[int, str]:
    """Each instruction by its address. A call becomes a jump, since llvm-mca cannot follow one."""
    listing = subprocess.check_output(
        ["llvm-objdump-16", "-d", "--no-show-raw-insn", "--mattr=+dotprod", program], text=True
    )
    listing = re.sub(r"0x\w+ <.*>|\s*//.*", lambda found: "." * ("<" in found[0]), listing)
    listing = re.sub(r"\tbl(r?)\t", r"\tb\1\t", listing)
    return {int(at, 16): text for at, text in re.findall(r"^ +(\w+): +\t(.*)", listing, re.M)}


def block_at(start: int, code: dict[int, str]) -> list[str]:
    """QEMU ends a block at a branch, at a page's end, or after 512 instructions."""
    block: list[str] = []
    while True:
        block.append(code[start + 4 * len(block)])
        if _BRANCH.match(block[-1]) or (start + 4 * len(block)) % 4096 == 0 or len(block) == 512:
            return block


def traces(program: Path) -> Iterator[tuple[str, str, int, list[str]]]:
    """For each kernel and job of the harness, its number of items and its instructions in order."""
    counted = os.environ | {"HALFHASH_COUNTED": "1"}
    report = json.loads(subprocess.check_output(["qemu-aarch64", program], env=counted))
    jobs = [("", "empty", 1)] + [
        (kernel["name"], job, cost["items"])
        for kernel in report["kernels"]
        for job, cost in kernel.items()
        if isinstance(cost, dict) and "items" in cost
    ]
    code, blocks = disassemble(program), {}
    command = ["qemu-aarch64", "-d", "exec,nochain", "-D", "/dev/stdout", program]
    with subprocess.Popen(command, env=counted, stdout=subprocess.PIPE, text=True) as qemu:
        assert qemu.stdout is not None
        starts = (int(line.split("/")[1], 16) for line in qemu.stdout if line[:6] == "Trace ")
        for job in jobs:
            trace: list[str] = []
            next(start for start in starts if start == report["begin"])
            for start in iter(lambda: next(starts), report["end"]):
                if start not in blocks:
                    blocks[start] = block_at(start, code)
                trace += blocks[start]
            yield *job, trace
        qemu.stdout.read()


def cycles(trace: list[str], core: str) -> float:
    sample = trace
    if len(trace) > N_RUNS * RUN_LENGTH:
        firsts = np.linspace(0, len(trace) - RUN_LENGTH, N_RUNS, dtype=int)
        sample = [line for first in firsts for line in trace[first : first + RUN_LENGTH]]
    command = ["llvm-mca-16", "-mtriple=aarch64", f"-mcpu={core}", "-iterations=1"]
    views = ["-all-views=false", "-summary-view"]
    summary = subprocess.run(
        [*command, *views], input="\n".join(sample), capture_output=True, text=True, check=True
    )
    (total,) = re.findall(r"Total Cycles: +(\d+)", summary.stdout)
    return int(total) * len(trace) / len(sample)


def lines(model: str) -> Iterator[list[str]]:
    with tempfile.TemporaryDirectory() as folder:
        harness = halfhash.export.build(halfhash.load(model), folder, target="linux-arm64").harness
        assert harness is not None
        for kernel, job, items, trace in traces(harness):
            if job in JOBS[model] and ("+dot" not in kernel or job == "projection"):
                totals = len(trace), *(cycles(trace, core) for core in CORES.values())
                yield [JOBS[model][job], kernel, *(f"{total / items:,.0f}" for total in totals)]


def main() -> None:
    heading = "Work", "Instruction set", "Instructions", *(f"{core}, estimated" for core in CORES)
    rows = sorted((line for model in JOBS for line in lines(model)), key=lambda line: line[0])
    fill_page(PAGE, {"cycles": markdown_table(heading, rows)})


if __name__ == "__main__":
    main()
