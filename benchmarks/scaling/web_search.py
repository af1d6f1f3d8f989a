"""Exhaustive search in WebAssembly under Node, beside the portable loop there and native code."""

import json
import subprocess
import tempfile
import timeit
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

import halfhash
from benchmarks.common.reporting import markdown_table

N_DATABASE = 20_000
# The bits of a code, the number of queries, and k.
CASES = (64, 256, 2), (256, 256, 2), (256, 256, 10), (384, 256, 10), (256, 1, 10), (384, 1, 10)


def report() -> str:
    with tempfile.TemporaryDirectory() as folder:
        halfhash.export.build(halfhash.load("sift-64"), folder, target="wasm32")
        lines = [_measure(Path(folder), *case) for case in CASES]
    heading = "Bits", "Queries", "k", "Portable", "SIMD", "Native", "Speed-up", "SIMD / native"
    node = subprocess.check_output(["node", "--version"], text=True).strip()
    return f"{markdown_table(heading, lines)}\n\nNode {node}."


def _measure(folder: Path, n_bits: int, n_queries: int, k: int) -> list[object]:
    codes = np.random.default_rng(0).integers(0, 256, (n_queries + N_DATABASE, n_bits // 8), "u1")
    codes.tofile(folder / "codes.bin")
    command = "node", Path(__file__).with_suffix(".js"), "halfhash.wasm", "codes.bin"
    numbers = map(str, (n_bits // 8, n_queries, k))
    results = json.loads(subprocess.check_output([*command, *numbers], cwd=folder))

    def search() -> NDArray[np.integer]:
        return halfhash.knn(codes[:n_queries], codes[n_queries:], k, n_jobs=1)[1]

    assert all(result["indices"] == search().ravel().tolist() for result in results)
    native = min(timeit.repeat(search, number=1, repeat=50)) * 1e9 / (n_queries * N_DATABASE)
    portable, simd = (result["ns"] for result in results)
    times = (f"{ns:.2f}" for ns in (portable, simd, native))
    return [n_bits, n_queries, k, *times, f"{portable / simd:.1f}", f"{simd / native:.1f}"]
