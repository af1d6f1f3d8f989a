"""Behaviour common to all of `halfhash.evaluation`."""

import sys

import pytest

from halfhash import evaluation
from tests.support import run

ROWS = [[0] * 128]


@pytest.mark.parametrize(
    ("call", "rest"),
    [
        ("coding_time", []),
        ("count_instructions", ["cortex-m4"]),
        ("match_files", ["a.npy", "b.npy"]),
        ("matching", ["sequences"]),
        ("retrieval", [ROWS, ROWS]),
        ("summary", []),
    ],
)
def test_a_name_in_place_of_a_model_is_refused_with_the_remedy(call, rest):
    with pytest.raises(TypeError, match=r"Expected a Model, not str.*halfhash\.load"):
        getattr(evaluation, call)("sift-256", *rest)


def test_importing_it_does_not_wait_for_scipy_or_scikit_learn():
    script = "import sys, halfhash.evaluation; print(*sys.modules)"
    assert {b"scipy", b"sklearn"}.isdisjoint(run(sys.executable, "-c", script).split())
