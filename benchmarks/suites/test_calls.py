"""The fixed costs of a call from Python, and of starting up."""

import subprocess
import sys

import numpy as np
import pytest

import halfhash
from benchmarks.common import peers
from benchmarks.suites.cases import EMPTY_CALL, IMPORT_NUMPY, PEERS, ROW_TYPES, START_UP
from halfhash.bindings._native.runtime import ffi, lib
from halfhash.data import load_sample

# Each round makes many calls, since reading the clock takes a good part of a microsecond.
pytestmark = pytest.mark.benchmark(max_time=0.4, min_time=2e-4, min_rounds=20, disable_gc=True)

MODEL = "sift-256"
PROGRAMS = {
    "halfhash": f"import halfhash, numpy; halfhash.load({MODEL!r}).encode(numpy.arange(128.0))",
    IMPORT_NUMPY: "import numpy",
}


@pytest.mark.parametrize("case", ROW_TYPES)
def test_one_row(measure, case):
    model, row = halfhash.load(MODEL), load_sample().descriptors[0].astype(ROW_TYPES[case])
    code = measure(case, "halfhash", lambda: model.encode(row))
    assert np.array_equal(code, model._with_kernel("scalar").encode(row))


@pytest.mark.parametrize("case", ROW_TYPES)
def test_empty_call(measure, case):
    assert measure(case, EMPTY_CALL, lambda: lib.halfhash_model_bits(ffi.NULL)) == 0


@pytest.mark.parametrize("peer", PEERS)
@pytest.mark.parametrize("case", ROW_TYPES)
def test_peer(measure, case, peer):
    work = peers.ENCODERS[peer](load_sample().descriptors[:1].astype(ROW_TYPES[case]), 256)
    assert measure(case, peer, work).shape == (1, 32)


@pytest.mark.parametrize("program", PROGRAMS)
def test_start_up(measure, program):
    command = sys.executable, "-c", PROGRAMS[program]
    measure(START_UP, program, lambda: subprocess.run(command, check=True), rounds=21)
