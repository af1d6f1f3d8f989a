"""The fixed costs of using Python: `pytest benchmarks/test_calls.py`."""

import sys

import numpy as np
import pytest

import halfhash
from benchmarks import peers
from benchmarks.ratios import Ratio
from benchmarks.test_encoding import PEERS, sift
from halfhash.bindings._native.runtime import ffi, lib
from tests.support import oracle, run

# Each round makes many calls, since reading the clock takes a good part of a microsecond.
pytestmark = pytest.mark.benchmark(max_time=0.4, min_time=2e-4, min_rounds=20, disable_gc=True)

MODEL = "sift-256"
ROW_TYPES = {f"One {np.dtype(kind)} row": kind for kind in (np.uint8, np.float32)}
MOST_SECONDS = 2e-6
EMPTY_CALL = "an empty cffi call"
START = "`import halfhash`, `load` and one `encode`"
PROGRAMS = {
    "halfhash": f"import halfhash, numpy; halfhash.load({MODEL!r}).encode(numpy.arange(128.0))",
    "`import numpy`": "import numpy",
}
START_UP = Ratio(START, "halfhash", ("`import numpy`",), 1 / 2)
RATIOS = [*(Ratio(case, "halfhash", PEERS) for case in ROW_TYPES), START_UP]


@pytest.mark.parametrize("case", ROW_TYPES)
def test_one_row(measure, case):
    model, row = halfhash.load(MODEL), sift()[0].astype(ROW_TYPES[case])
    code = measure(case, "halfhash", lambda: model.encode(row))
    assert np.array_equal(code, oracle.encode(model._spec, row[None])[0])


@pytest.mark.parametrize("case", ROW_TYPES)
def test_empty_call(measure, case):
    assert measure(case, EMPTY_CALL, lambda: lib.halfhash_model_bits(ffi.NULL)) == 0


@pytest.mark.parametrize("peer", PEERS)
@pytest.mark.parametrize("case", ROW_TYPES)
def test_peer(measure, case, peer):
    work = peers.ENCODERS[peer](sift()[:1].astype(ROW_TYPES[case]), 256)
    assert measure(case, peer, work).shape == (1, 32)


@pytest.mark.parametrize("program", PROGRAMS)
def test_start_up(measure, program):
    measure(START, program, lambda: run(sys.executable, "-c", PROGRAMS[program]), rounds=21)
