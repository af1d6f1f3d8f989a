"""Find sizes where a vector kernel loses to the portable one: `python -m benchmarks.sweep`."""

import itertools
from collections.abc import Callable, Iterator
from functools import partial
from timeit import timeit

import numpy as np

from benchmarks.reporting import markdown_table
from halfhash import Model
from halfhash.bindings import Rows, available_kernels
from tests.support.models import MAKERS, byte_rows

# Kind, type, features, bits and rows. One row means one C call a row, with no time for Python.
GRIDS = [
    (
        ["half"],
        ["uint8", "int16", "float32"],
        [4, 17, 64, 128, 256, 600, 2000],
        [1, 8, 32, 256],
        [1, 20, 70, 500],
    ),
    (["float", "int8"], ["uint8", "float32"], [4, 33, 256], [1, 8, 64], [1, 70]),
]
# Equal code differs by this much from one timing to the next.
NOISE = 1.15


def _work(model: Model, rows: Rows, n_rows: int) -> Callable[[], object]:
    return partial(model._encode_singly, rows) if n_rows == 1 else partial(model.encode, rows)


def _best_times(works: list[Callable[[], object]], rounds: int) -> list[float]:
    """The works take turns, so that a change of load falls on all of them."""
    times = [[timeit(work, number=3) for work in works] for _ in range(rounds)]
    return [float(best) for best in np.min(times, axis=0)]


def slowdowns() -> Iterator[tuple[str, str, float]]:
    """For each size and vector kernel, its time over the portable kernel's."""
    kernels = available_kernels()
    for case in itertools.chain.from_iterable(itertools.starmap(itertools.product, GRIDS)):
        kind, dtype, n_features, n_bits, n_rows = case
        model = MAKERS[kind](n_features, n_bits)
        rows = byte_rows(dtype, 200 if n_rows == 1 else n_rows, n_features)
        rows = rows + np.float32(0.5) if dtype == "float32" else rows
        works = [_work(model._with_kernel(name), rows, n_rows) for name in kernels]
        portable, *others = _best_times(works, 8)
        if max(others, default=0) > NOISE * portable:
            portable, *others = _best_times(works, 60)
        name = f"{kind}, {n_rows} x {n_features} {dtype}, {n_bits} bits"
        yield from ((k, name, t / portable) for k, t in zip(kernels[1:], others, strict=True))


def summary() -> str:
    found, rows = list(slowdowns()), []
    for kernel in available_kernels()[1:]:
        own = [(ratio, case) for name, case, ratio in found if name == kernel]
        ratio, case = max(own)
        rows.append([kernel, len(own), sum(r > NOISE for r, _ in own), f"{ratio:.2f}", case])
    slower = f"Over {NOISE} times the portable time"
    return markdown_table(["Kernel", "Sizes", slower, "Worst ratio", "Worst case"], rows)


if __name__ == "__main__":
    print(summary())
