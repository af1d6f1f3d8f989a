"""Measure the encoding time per row on this CPU, beside a projection of the same size."""

import platform
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from timeit import Timer

import numpy as np
from numpy.typing import ArrayLike
from threadpoolctl import threadpool_limits

from halfhash.bindings import (
    HalfBits,
    KernelBits,
    Model,
    Rows,
    as_rows,
    available_kernels,
    check_model,
    random_rows,
)
from halfhash.evaluation._baseline import Projection, blas_kernel, faster_kernel

_MAX_ROWS = 10_000
_MAX_PYTHON_CALLS = 500
# Fewer rows are timed where 10,000 would take long to draw or to project.
_MAX_VALUES = 1 << 23
_MAX_MULTIPLICATIONS = 1 << 30
_SAMPLES = 15
# Slow work gets fewer samples.
_MIN_SAMPLES = 3
_MAX_SECONDS = 0.3
_ROUNDS = 10
_SAMPLE_SECONDS = 0.005


@dataclass(frozen=True)
class RowTime:
    """Nanoseconds per row: the median of several samples, and their interquartile range."""

    median_ns: float
    spread_ns: float


@dataclass(frozen=True)
class EncoderTime:
    """One encoder's time per row: in a batch, in single C calls, and in single Python calls.

    `single_c` is None for an encoder that has no C interface.
    """

    name: str
    batch: RowTime
    single_c: RowTime | None
    single_python: RowTime


@dataclass(frozen=True)
class CodingTime:
    """What was timed, where, and how long it took.

    Attributes
    ----------
    blas
        The library and kernel that ran the projection.
    faster_blas_kernel
        None, unless OpenBLAS ran a kernel below what this x86 CPU can do. The projection is then
        slower than it could be, and setting OPENBLAS_CORETYPE to this value fixes that.
    kernels, projection
        Each kernel of this CPU, slowest first, and the projection. Each has a `name` and three
        times: `batch`, `single_c` (None for the projection) and `single_python`. A time has
        `median_ns` and its interquartile range, `spread_ns`, for one row.
    """

    n_rows: int
    n_features: int
    n_bits: int
    dtype: str
    cpu: str
    blas: str
    faster_blas_kernel: str | None
    kernels: tuple[EncoderTime, ...]
    projection: EncoderTime


def coding_time(model: Model, X: ArrayLike | None = None) -> CodingTime:
    """Time `model` on one thread, on each kernel of this CPU, beside a projection of its size.

    The projection is a float32 NumPy product with as many features and bits, then `packbits`.

    Parameters
    ----------
    model : Model
    X : array of shape (n, n_features), optional
        The first 10,000 are timed, or fewer for a very large model. The default is random rows
        in the range of the training values: integers if that range looks like one of integers.

    Examples
    --------
    >>> times = coding_time(model)
    >>> times.projection.batch.median_ns / times.kernels[-1].batch.median_ns  # doctest: +SKIP
    """
    check_model(model)
    sample = _rows_to_time(model, X)
    encoders = {name: model._with_kernel(name) for name in available_kernels()}
    with threadpool_limits(1):
        kernels = tuple(_time_kernel(name, pinned, sample) for name, pinned in encoders.items())
        projection = _time_projection(Projection(model.n_features, model.n_bits), sample)
    blas = blas_kernel()
    return CodingTime(
        n_rows=len(sample),
        n_features=model.n_features,
        n_bits=model.n_bits,
        dtype=sample.dtype.name,
        cpu=cpu_name(),
        blas=blas,
        faster_blas_kernel=faster_kernel(blas),
        kernels=kernels,
        projection=projection,
    )


def best_batch_times(models: Iterable[Model], rows: ArrayLike | None = None) -> dict[int, float]:
    """Return each model's nanoseconds per row on one thread, by fingerprint.

    Runs are interleaved and each model keeps its fastest, so brief load cannot reorder them.
    """
    distinct = {model.fingerprint: model for model in models}
    # Models with the same input share one array of rows, because its alignment changes the time.
    input_kind = {
        k: (m.n_features, _row_count(m), m._spec.value_range) for k, m in distinct.items()
    }
    model_by_kind = {input_kind[key]: model for key, model in distinct.items()}
    samples = {kind: _rows_to_time(model, rows) for kind, model in model_by_kind.items()}
    best = dict.fromkeys(distinct, np.inf)
    for _ in range(_ROUNDS):
        for key, model in distinct.items():
            sample = samples[input_kind[key]]
            timer = Timer(partial(model.encode, sample, n_jobs=1))
            seconds = min(timer.repeat(_sample_count(timer.timeit(1) * _ROUNDS), 1))
            best[key] = min(best[key], seconds * 1e9 / len(sample))
    return best


def _time_kernel(name: str, model: Model, rows: Rows) -> EncoderTime:
    return EncoderTime(
        name,
        batch=_time(lambda: model.encode(rows, n_jobs=1), len(rows)),
        single_c=_time(lambda: model._encode_singly(rows), len(rows)),
        single_python=_time_row_by_row(model.encode, rows[:_MAX_PYTHON_CALLS]),
    )


def _time_projection(projection: Projection, rows: Rows) -> EncoderTime:
    return EncoderTime(
        "projection",
        batch=_time(lambda: projection.encode(rows), len(rows)),
        single_c=None,
        single_python=_time_row_by_row(projection.encode_block, rows[:_MAX_PYTHON_CALLS]),
    )


def _time_row_by_row(encode: Callable[[Rows], object], rows: Rows) -> RowTime:
    views = list(rows)
    return _time(lambda: [encode(row) for row in views], len(views))


def _time(work: Callable[[], object], n_rows: int) -> RowTime:
    timer = Timer(work)
    # Finding how many calls fill a sample also warms the caches and wakes the vector units.
    calls = 1
    while (seconds := timer.timeit(calls)) < _SAMPLE_SECONDS:
        calls *= 2
    nanoseconds = np.array(timer.repeat(_sample_count(seconds), calls)) * 1e9 / (calls * n_rows)
    low, median, high = np.percentile(nanoseconds, [25, 50, 75])
    return RowTime(float(median), float(high - low))


def _sample_count(seconds: float) -> int:
    return min(_SAMPLES, max(_MIN_SAMPLES, int(_MAX_SECONDS / seconds)))


def _multiplications(model: Model) -> int:
    """Count the multiplications per row of the model or the baseline, whichever has more."""
    groups = model._spec.groups
    own = sum(group.weights.size for group in groups if not isinstance(group, HalfBits))
    own += sum(group.anchors.size for group in groups if isinstance(group, KernelBits))
    return max(own, model.n_features * model.n_bits)


def _row_count(model: Model) -> int:
    by_memory = _MAX_VALUES // model.n_features
    by_time = _MAX_MULTIPLICATIONS // _multiplications(model)
    return min(_MAX_ROWS, by_memory, by_time)


def _rows_to_time(model: Model, rows: ArrayLike | None) -> Rows:
    if rows is None:
        return random_rows(model, _row_count(model))
    given = as_rows(rows)
    if given.size == 0:
        raise ValueError("There are no rows to time. Pass some, or None for random ones.")
    first = np.atleast_2d(given)[: _row_count(model)]
    model.encode(first)  # Refuses a wrong shape or NaN, with the reason.
    return np.ascontiguousarray(first)


def cpu_name() -> str:
    info = Path("/proc/cpuinfo")
    found = re.search(r"^model name\s*: (.+)$", info.read_text() if info.exists() else "", re.M)
    return found[1] if found else platform.processor() or platform.machine()
