"""Linear, sine and kernel bits on one thread: `pytest benchmarks/test_projections.py`."""

from dataclasses import replace

import pytest

from benchmarks.ratios import Ratio
from benchmarks.test_encoding import (
    BYTES,
    FASTEST,
    FRACTIONS,
    KERNELS,
    N_ROWS,
    PEERS,
    SINGLY,
    WHOLE,
    Case,
    pytestmark,
    test_peer,
)
from halfhash import Model
from tests.support import oracle
from tests.support.models import kernel_model, linear_model, sine_model

__all__ = ["pytestmark", "test_peer"]  # The peers are timed in the same way, on the cases below.

N_FEATURES, N_BITS, N_ANCHORS = 128, 256, 300


def with_model(rows_of: Case, model: Model, description: str) -> Case:
    case = replace(rows_of, n_bits=model.n_bits, source=f"{rows_of.source}, {description}")
    case.model = model
    return case


INT8 = linear_model(N_FEATURES, N_BITS, integer=True)
SINE = sine_model(N_FEATURES, N_BITS)
RBF = kernel_model(N_FEATURES, N_BITS, n_anchors=N_ANCHORS)
# The peers always project once, so they do less work than a sine or kernel model.
CASES = {
    "bytes": with_model(BYTES, INT8, "int8 weights"),
    "fractions": with_model(FRACTIONS, linear_model(N_FEATURES, N_BITS), "float weights"),
    "whole": with_model(WHOLE, INT8, "int8 weights"),
    "sine": with_model(BYTES, SINE, f"{SINE._spec.groups[0].bias.shape[1]} sines a bit"),
    "rbf": with_model(BYTES, RBF, f"{N_ANCHORS} anchors"),
}
# The kind of product that each case needs, and how many for a row.
PRODUCTS = {
    "bytes": ("int8", N_FEATURES * N_BITS),
    "fractions": ("float", N_FEATURES * N_BITS),
    "whole": ("int8", N_FEATURES * N_BITS),
    "sine": ("float", SINE._spec.groups[0].weights.size),
    "rbf": ("float", N_ANCHORS * (N_FEATURES + N_BITS)),
}
TARGETS = {("bytes", FASTEST): 4, ("fractions", FASTEST): 1}
RATIOS = [
    Ratio(case.name, subject, PEERS, TARGETS.get((key, subject)))
    for key, case in CASES.items()
    for subject in (*KERNELS, SINGLY)
]


@pytest.fixture(scope="module", params=CASES)
def case(request):
    return CASES[request.param]


@pytest.mark.parametrize("kernel", KERNELS)
def test_batch(measure, case, kernel):
    model, rows = case.model._with_kernel(kernel), case.rows
    rounds = 3 if kernel == "scalar" else None
    codes = measure(case.name, kernel, lambda: model.encode(rows, n_jobs=1), N_ROWS, rounds)
    oracle.assert_agrees(model._spec, rows, codes)


def test_one_row_at_a_time(measure, case):
    model, rows = case.model._with_kernel(FASTEST), case.rows
    codes = measure(case.name, SINGLY, lambda: model._encode_singly(rows), N_ROWS)
    oracle.assert_agrees(model._spec, rows, codes)
