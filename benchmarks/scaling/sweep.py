"""Find sizes where a vector kernel loses to the portable one: `python -m benchmarks sweep`."""

import itertools
from collections.abc import Callable, Iterator
from functools import partial
from timeit import timeit

import numpy as np

from benchmarks.common.models import float_model, half_model, int8_model
from benchmarks.common.reporting import markdown_table
from halfhash import Model
from halfhash.bindings import Rows, available_kernels

MAKERS = {"half": half_model, "float": float_model, "int8": int8_model}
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
# Two timings of the same code can differ by this factor.
NOISE = 1.15


def _rows(dtype: str, n_rows: int, n_features: int) -> Rows:
    """Bytes. Wider types also get runs of rows that are signed, or that do not fit a byte."""
    rng = np.random.default_rng(0)
    rows = rng.integers(0, 256, (n_rows, n_features)).astype(np.float64)
    if dtype != "uint8":
        forms = np.repeat(rng.integers(0, 5, n_rows), rng.choice([1, 9], n_rows))[:n_rows]
        rows[forms == 2] -= 128
        rows[forms == 3, -1] = rng.choice([-1, 256])
        rows[forms == 4] *= 1.3
    return (rows + 0.5 if dtype == "float32" else rows).astype(dtype)


def _work(model: Model, rows: Rows, n_rows: int) -> Callable[[], object]:
    return partial(model._encode_singly, rows) if n_rows == 1 else partial(model.encode, rows)


def _best_times(works: list[Callable[[], object]], rounds: int) -> list[float]:
    """The calls take turns, so that a change of load falls on all of them."""
    times = [[timeit(work, number=3) for work in works] for _ in range(rounds)]
    return [float(best) for best in np.min(times, axis=0)]


def slowdowns() -> Iterator[tuple[str, str, float]]:
    """For each size and vector kernel, its time over the portable kernel's."""
    kernels = available_kernels()
    for case in itertools.chain.from_iterable(itertools.starmap(itertools.product, GRIDS)):
        kind, dtype, n_features, n_bits, n_rows = case
        model = MAKERS[kind](n_features, n_bits)
        rows = _rows(dtype, 200 if n_rows == 1 else n_rows, n_features)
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
    slower = f"Sizes over {NOISE} times the portable time"
    return markdown_table(
        ["Kernel", "Sizes tried", slower, "Worst time / portable time", "Worst case"], rows
    )
