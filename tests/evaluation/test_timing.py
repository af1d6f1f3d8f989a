import json
from dataclasses import asdict
from functools import partial
from timeit import Timer

import numpy as np
import pytest

from halfhash.bindings import available_kernels
from halfhash.cli._output.timings import print_legend
from halfhash.evaluation import _baseline, _timing, coding_time
from halfhash.evaluation._baseline import Projection
from tests.support.models import half_model, random_rows


@pytest.fixture(autouse=True)
def _brief_samples(monkeypatch):
    monkeypatch.setattr(_timing, "_SAMPLES", 3)
    monkeypatch.setattr(_timing, "_SAMPLE_SECONDS", 1e-5)


def test_every_kernel_is_timed_beside_a_projection():
    times = coding_time(half_model(32, 20), random_rows(np.int16, 50, 32))
    assert (times.n_rows, times.n_features, times.n_bits, times.dtype) == (50, 32, 20, "int16")
    assert [kernel.name for kernel in times.kernels] == list(available_kernels())
    assert all(kernel.single_c.median_ns > 0 for kernel in times.kernels)
    assert times.projection.single_c is None
    assert json.loads(json.dumps(asdict(times)))["blas"]


def test_a_time_is_the_median_for_one_row_after_the_warm_up(monkeypatch):
    now, seconds = [0.0], iter([100.0, 2.0, 9.0, 1.0])

    def work():
        now[0] += next(seconds)

    monkeypatch.setattr(_timing, "Timer", partial(Timer, timer=lambda: now[0]))
    assert _timing._time(work, n_rows=1_000) == _timing.RowTime(median_ns=2e6, spread_ns=4e6)


@pytest.mark.parametrize(
    ("value_range", "dtype"),
    [
        (None, "uint8"),
        ((0, 213), "uint8"),
        ((-100, 100), "int8"),
        ((0, 4_095), "int16"),
        ((0, 1), "float32"),
        ((0, 99.5), "float32"),
    ],
)
def test_random_rows_resemble_the_training_values(value_range, dtype):
    model = half_model(8, 8, value_range=value_range)
    times = coding_time(model)
    assert (times.n_rows, times.dtype) == (10_000, dtype)


def test_a_large_model_is_timed_on_fewer_rows():
    assert _timing._rows_to_time(half_model(65_535, 4_096), None).shape == (4, 65_535)


@pytest.mark.parametrize(
    ("rows", "message"),
    [(np.zeros((0, 8)), "no rows"), (np.zeros((3, 9)), "9"), (np.full((3, 8), np.nan), "Row 0")],
)
def test_unusable_rows_are_refused(rows, message):
    with pytest.raises(ValueError, match=message):
        coding_time(half_model(8, 8), rows)


@pytest.mark.parametrize(
    ("cpu", "blas", "expected"),
    [
        ("avx2 avx512", "openblas 0.3.15 Prescott", "SkylakeX"),
        ("avx2 avx512", "openblas 0.3.31 Haswell", "SkylakeX"),
        ("avx2 avx512", "openblas 0.3.31 Cooperlake", None),
        ("avx2", "openblas 0.3.31 Sandybridge", "Haswell"),
        ("avx2", "openblas 0.3.31 ZEN", None),
        ("avx2", "mkl 2024.1", None),
        ("avx2", "unknown", None),
        ("", "openblas 0.3.31 Nehalem", None),
        ("neon", "openblas 0.3.31 neoversen1", None),
    ],
)
def test_a_blas_kernel_below_the_cpu_is_found(monkeypatch, cpu, blas, expected):
    monkeypatch.setattr(_baseline, "available_kernels", lambda: ["scalar", *cpu.split()])
    assert _baseline.faster_kernel(blas) == expected


def test_the_projection_computes_every_bit_of_every_row():
    projection, rows = Projection(16, 21), random_rows(np.uint8, 4_100, 16)
    products = rows.astype(np.float64) @ projection.weights
    bits = np.unpackbits(projection.encode(rows), axis=1, count=21, bitorder="little")
    is_clear = np.abs(products) > 1e-2
    np.testing.assert_array_equal(bits[is_clear], products[is_clear] > 0)


@pytest.mark.parametrize("built_with", ["accelerate", "a BLAS that threadpoolctl does not know"])
def test_a_blas_that_cannot_be_limited_is_reported(monkeypatch, capsys, built_with):
    config = {"Build Dependencies": {"blas": {"name": built_with}}}
    monkeypatch.setattr(np, "show_config", lambda mode: config)
    if built_with != "accelerate":
        monkeypatch.setattr(_baseline, "threadpool_info", list)
    print_legend(coding_time(half_model(8, 8)))
    assert "cannot be held to one thread" in capsys.readouterr().out
