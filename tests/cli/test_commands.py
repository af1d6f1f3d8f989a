import io
import json
import os
import re
import sys

import cv2
import numpy as np
import pytest

import halfhash
from halfhash.bindings import available_kernels
from halfhash.cli._commands.train import _parse_parameter
from halfhash.evaluation import blas_kernel
from halfhash.trainer import DEFAULT_METHOD, METHODS
from tests.support import run, shared
from tests.support.scenes import texture


def codes_by_definition(model, X):
    first, second = model._spec.groups[0].pairs.T
    return np.packbits(X[:, first] > X[:, second], axis=1, bitorder="little")


def test_train_gives_the_model_that_python_gives(cli, given):
    np.savez("set.npz", X=given.X, y=given.y)
    options = "--method", "rhalf-jsd", "--bits", 9, "--seed", 5, "--jobs", 2
    result = cli("train", "set.npz:X", "--labels", "set.npz:y", *options, "-o", "new.hhm")
    expected = halfhash.train(given.X, given.y, method="rhalf-jsd", n_bits=9, random_state=5)
    assert halfhash.load("new.hhm").fingerprint == expected.fingerprint
    assert "9 rhalf-jsd bits from 300 rows of 24 features" in result.out


def test_train_passes_on_the_seed_and_parameters(cli, given):
    options = "-b", 4, "--seed", 3, "-p", "n_clusters=7"
    facts = json.loads(cli("train", "X.npy", *options, "-o", "new.hhm", "--json").out)
    expected = halfhash.train(given.X, n_bits=4, random_state=3, n_clusters=7)
    assert int(facts["fingerprint"], 16) == expected.fingerprint
    assert facts["training"]["method"] == DEFAULT_METHOD
    assert facts["training"]["parameters"]["n_clusters"] == 7


@pytest.mark.parametrize(
    ("text", "value"),
    [("7", 7), ("1e-3", 0.001), ("None", None), ("false", False), ("a b=c", "a b=c"), ("", "")],
)
def test_a_parameter_gets_the_type_that_it_looks_like(text, value):
    assert repr(_parse_parameter(f"some-name={text}")) == repr(("some_name", value))


def test_the_help_of_train_lists_every_method(cli):
    listed = cli("train", "--help").out.partition("Methods:")[2].replace(",", " ").split()
    assert set(METHODS) <= set(listed)


def test_inspect_shows_the_model_and_its_curves(cli, given):
    facts = json.loads(cli("inspect", "model.hhm", "--json").out)
    assert (facts["n_features"], facts["n_bits"], facts["n_bytes"]) == (24, 12, 2)
    assert [(kind["name"], kind["n_bits"]) for kind in facts["kinds"]] == [("half", 12)]
    assert facts["value_range"] == [given.X.min(), given.X.max()]
    text = cli("inspect", "model.hhm").out
    assert facts["fingerprint"] in text
    assert int(facts["fingerprint"], 16) == given.model.fingerprint
    curves = facts["training"]["per_bit"]
    del curves["balance"]
    assert text.splitlines()[-1].split() == ["12", *(f"{c[-1]:.4f}" for c in curves.values())]


@pytest.mark.parametrize("rows", [slice(None), slice(0), 0], ids=["many", "none", "one flat"])
def test_encode_writes_a_code_for_each_row(cli, given, rows):
    np.save("rows.npy", given.X[rows])
    facts = json.loads(cli("encode", "model.hhm", "rows.npy", "-o", "codes.npy", "--json").out)
    expected = codes_by_definition(given.model, np.atleast_2d(given.X[rows]))
    np.testing.assert_array_equal(np.load("codes.npy"), expected, strict=True)
    assert facts["n_rows"] == len(expected)


def test_blocks_join_up_and_a_bad_row_is_counted_from_the_start(cli, given, monkeypatch):
    monkeypatch.setattr("halfhash.data._codes._BLOCK_BYTES", 1400)
    rows = given.X.astype(np.float64)
    np.save("good.npy", rows)
    rows[250, 3] = 1e300
    np.save("bad.npy", rows)
    cli("encode", "model.hhm", "good.npy", "-o", "codes.npy")
    assert "Row 250 " in cli("encode", "model.hhm", "bad.npy", "-o", "codes.npy", status=1).err
    np.testing.assert_array_equal(np.load("codes.npy"), codes_by_definition(given.model, given.X))


def test_codes_go_down_a_pipe_with_nothing_after_them(given, tmp_path):
    command = "encode", "model.hhm", "X.npy", "-o", "/dev/stdout"
    expected = io.BytesIO()
    np.save(expected, np.ascontiguousarray(codes_by_definition(given.model, given.X)))
    assert run(sys.executable, "-m", "halfhash", *command, cwd=tmp_path) == expected.getvalue()


@pytest.mark.parametrize(
    "command",
    [
        "train X.npy -m rhalf -o new.hhm --codes",
        "train X.npy -m rhalf --codes codes.npy -o",
        "match sift-64 a.png a.png --plot m.png -o",
    ],
)
def test_an_output_on_stdout_is_not_mixed_with_messages(cli, given, tmp_path, command):
    cv2.imwrite("a.png", texture())
    cli(*command.split(), "expected")
    piped = run(sys.executable, "-m", "halfhash", *command.split(), "/dev/stdout", cwd=tmp_path)
    assert piped == (tmp_path / "expected").read_bytes()


def test_train_warns_of_a_name_that_a_bundled_model_hides(cli, given):
    assert "give ./sift-64" in cli("train", "X.npy", "-m", "rhalf", "-o", "sift-64").err
    assert cli("train", "X.npy", "-m", "rhalf", "-o", "sift-65").err == ""


def test_export_writes_a_named_header(cli, given, tmp_path):
    cli("export", "model.hhm", "--to", "header", "--name", "faces", "-o", "out.h")
    halfhash.export.write(given.model, "expected.h", name="faces")
    assert (tmp_path / "out.h").read_text() == (tmp_path / "expected.h").read_text()


def test_an_exported_blob_keeps_the_first_bits_and_can_be_inspected(cli, given):
    cli("export", "model.hhm", "--to", "blob", "--bits", 8, "-o", "out.bin")
    expected = codes_by_definition(given.model, given.X)[:, :1]
    np.testing.assert_array_equal(halfhash.load("out.bin").encode(given.X), expected)
    text = cli("inspect", "out.bin").out
    assert "8 bits in 1 byte\n" in text
    assert "Method" not in text


def test_bench_times_every_kernel_on_the_given_rows(cli, given):
    (timing,) = json.loads(cli("bench", "model.hhm", "--data", "X.npy", "--json").out)
    assert (timing["model"], timing["n_rows"], timing["n_bits"]) == ("model.hhm", 300, 12)
    assert [kernel["name"] for kernel in timing["kernels"]] == list(available_kernels())


def test_bench_needs_no_model(cli):
    text = cli("bench").out
    assert "sift-256: 10,000 rows of 128 uint8 to 256 bits" in text
    assert {"projection", *available_kernels()} <= set(text.split())


@pytest.mark.skipif("avx2" not in available_kernels(), reason="The kernels are those of x86.")
def test_bench_says_when_the_projection_is_not_at_its_best(given, tmp_path):
    def bench(core_type):
        command = sys.executable, "-m", "halfhash", "bench", "model.hhm", "--data", "X.npy"
        return run(*command, cwd=tmp_path, env=os.environ | {"OPENBLAS_CORETYPE": core_type})

    if "openblas" not in blas_kernel():
        pytest.skip("NumPy does not use OpenBLAS.")
    slow = bench("Nehalem").decode()
    assert "Nehalem" in slow
    assert "overstated" in slow
    (advice,) = re.findall(r"OPENBLAS_CORETYPE=(\w+)", slow)
    assert b"overstated" not in bench(advice)


def test_sift10k_goes_from_training_to_codes(cli):
    base = shared("data/siftsmall/siftsmall_base.fvecs")
    cli("train", base, "--method", "rhalf", "--bits", 64, "-o", "sift.hhm")
    cli("encode", "sift.hhm", base, "-o", "codes.npy")
    rows = np.fromfile(base, "<f4").reshape(-1, 129)[:, 1:]
    expected = codes_by_definition(halfhash.load("sift.hhm"), rows)
    np.testing.assert_array_equal(np.load("codes.npy"), expected)
