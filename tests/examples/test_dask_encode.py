import sys

import dask.array as da
import numpy as np
import pytest

from examples.dask_encode import encode
from tests.support import ROOT, oracle, run
from tests.support.models import half_model, random_rows

MODEL, X = half_model(24, 20), random_rows(np.uint8, 1_000, 24)


@pytest.mark.slow
def test_a_cluster_of_processes_gives_the_same_codes_as_the_oracle(tmp_path):
    MODEL.save(tmp_path / "model.hhm")
    np.save(tmp_path / "X.npy", X)
    words = "model.hhm", "X.npy", "codes.npy", "--block-rows", 300
    script = ROOT / "examples/dask_encode.py"
    run(sys.executable, script, *words, "--workers", 2, cwd=tmp_path, timeout=120)
    np.testing.assert_array_equal(np.load(tmp_path / "codes.npy"), oracle.encode(MODEL._spec, X))


def test_blocks_that_split_rows_are_joined():
    codes = encode(MODEL, da.from_array(X, chunks=(300, 10)))
    assert (codes.shape, codes.dtype) == ((1_000, 3), np.uint8)
    np.testing.assert_array_equal(codes.compute(scheduler="sync"), oracle.encode(MODEL._spec, X))
