"""Encoding 10,000 rows on one thread, with HALF models and with projections."""

from types import SimpleNamespace

import numpy as np
import pytest

from benchmarks.common import peers
from benchmarks.common.limits import build_reader
from benchmarks.suites import cases
from benchmarks.suites.cases import FASTEST, KERNELS, N_ROWS, PEERS, READING, ROW_BY_ROW

pytestmark = pytest.mark.benchmark(max_time=0.4, min_rounds=20, disable_gc=True)

CASES = {f"half_{i}": case for i, case in enumerate(cases.ENCODINGS)} | {
    f"projection_{i}": case for i, case in enumerate(cases.PROJECTIONS)
}


# A module-wide parameter runs a case's contenders one after another, under the same load.
@pytest.fixture(scope="module", params=CASES)
def case(request, data):
    chosen = CASES[request.param]
    rows = np.ascontiguousarray(chosen.load_rows(data))
    portable = chosen.model._with_kernel("scalar").encode(rows)
    return SimpleNamespace(**vars(chosen), rows=rows, codes=portable)


def assert_right(case, codes):
    """A bit that is summed in floats may differ from the portable kernel's near its threshold."""
    allowed = 1e-4 * N_ROWS * case.model.n_bits if case.products[0] == "float" else 0
    assert np.bitwise_count(codes ^ case.codes).sum() <= allowed


@pytest.mark.parametrize("kernel", KERNELS)
def test_batch(measure, case, kernel):
    model, rows = case.model._with_kernel(kernel), case.rows
    assert_right(case, measure(case.name, kernel, lambda: model.encode(rows, n_jobs=1), N_ROWS))


def test_one_row_at_a_time(measure, case):
    model, rows = case.model._with_kernel(FASTEST), case.rows
    assert_right(case, measure(case.name, ROW_BY_ROW, lambda: model._encode_singly(rows), N_ROWS))


@pytest.mark.parametrize("peer", PEERS)
def test_peer(measure, case, peer):
    codes = measure(case.name, peer, peers.ENCODERS[peer](case.rows, case.model.n_bits), N_ROWS)
    assert codes.shape == case.codes.shape


def test_reading(measure, case):
    rows, read_through = case.rows, build_reader()
    measure(case.name, READING, lambda: read_through(rows), N_ROWS)
