import sys

import dask.array as da
import numpy as np
import pytest

import halfhash
from examples.dask_encode import build_index, encode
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


def assert_holds_each_row_under_its_number(index):
    codes = oracle.encode(MODEL._spec, X)
    _, distances, ids = index.within(codes[:1], radius=MODEL.n_bits)
    expected = np.bitwise_count(codes ^ codes[0]).sum(axis=1)
    assert sorted(zip(ids, distances, strict=True)) == list(enumerate(expected))


def test_uneven_shards_merge_into_one_index():
    lazy = build_index(MODEL, da.from_array(X, chunks=((1, 699, 300), 10)))
    assert_holds_each_row_under_its_number(lazy.compute(scheduler="sync"))


@pytest.mark.slow
def test_a_cluster_of_processes_builds_an_index(tmp_path):
    MODEL.save(tmp_path / "model.hhm")
    np.save(tmp_path / "X.npy", X)
    words = "model.hhm", "X.npy", "rows.hhi", "--block-rows", 300, "--workers", 2
    run(sys.executable, ROOT / "examples/dask_encode.py", *words, cwd=tmp_path, timeout=120)
    assert_holds_each_row_under_its_number(halfhash.Index.load(tmp_path / "rows.hhi"))
