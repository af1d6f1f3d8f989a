"""Linear, sine and kernel bits in the compiled header."""

import subprocess

import numpy as np
import pytest

from halfhash import Model, export
from halfhash.bindings import KernelBits, LinearBits, SineBits, Spec
from tests.export.drivers import BUILDS, SANITIZERS, STRICT, run_on_avr, run_on_host
from tests.support import oracle, program, run
from tests.support.models import DTYPES, MAKERS, byte_rows

KINDS = [kind for kind in MAKERS if kind != "half"]
INT32 = np.iinfo(np.int32)


def model_of(n_features, group):
    return Model._from_spec(Spec.of(n_features, group))


def one_of_each_type(rows):
    """Batches in which only the float32 one need hold the rows as given."""
    rows = np.array(rows, np.float32)
    whole = np.nan_to_num(rows.astype(np.float64)).clip(-32_768, 32_767).astype(np.int16)
    return [*(whole.astype(dtype) for dtype in DTYPES[:-1]), rows]


def assert_agrees(model, batches, codes):
    for batch, found in zip(batches, np.split(codes, len(batches)), strict=True):
        oracle.assert_agrees(model._spec, batch, found)


@pytest.fixture(params=["host", pytest.param("avr", marks=pytest.mark.slow)])
def encode(request, tmp_path):
    def call(model, batches):
        export.write(model, tmp_path / "model.h")
        if request.param == "avr":
            return run_on_avr(tmp_path, batches, "avr-gcc", ["-std=c99", "-Os"])[0]
        return run_on_host(tmp_path, batches, SANITIZERS)[0]

    return call


@pytest.fixture
def float_bits(encode):
    """The bits that `model_encode_f32` gives, as lists."""

    def call(group, rows):
        codes = encode(model_of(len(rows[0]), group), one_of_each_type(rows))[-len(rows) :]
        return np.unpackbits(codes, axis=1, count=len(group), bitorder="little").tolist()

    return call


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(
    ("flags", "n_features", "n_bits"),
    [
        pytest.param(SANITIZERS, 131, 57, marks=pytest.mark.slow),
        (SANITIZERS + BUILDS["small"], 3, 9),
        pytest.param(["-O2"], 128, 257, marks=pytest.mark.slow),
    ],
    ids=["fast", "small", "optimised"],
)
def test_every_input_type_agrees_with_the_oracle(tmp_path, kind, flags, n_features, n_bits):
    model = MAKERS[kind](n_features, n_bits)
    export.write(model, tmp_path / "model.h")
    batches = [byte_rows(dtype, 40, n_features) for dtype in DTYPES]
    assert_agrees(model, batches, run_on_host(tmp_path, batches, flags)[0])


@pytest.mark.slow
@pytest.mark.parametrize("kind", KINDS)
def test_avr_agrees_with_the_oracle_with_no_table_in_ram(tmp_path, kind):
    model = MAKERS[kind](21, 17)
    export.write(model, tmp_path / "model.h")
    batches = [byte_rows(dtype, 4, 21) for dtype in DTYPES]
    assert_agrees(
        model, batches, run_on_avr(tmp_path, batches, "avr-g++", ["-std=c++11", "-Os"])[0]
    )
    _, data, bss = run(program("avr-size"), tmp_path / "avr.elf").splitlines()[1].split()[:3]
    assert int(data) + int(bss) <= model.n_bytes + 21  # The driver's own, and padding.


def test_tables_out_of_an_avrs_reach_stop_the_build(tmp_path):
    export.write(MAKERS["int8"](128, 256), tmp_path / "big.h")
    command = program("avr-gcc"), "-mmcu=atmega2560", "-E", tmp_path / "big.h"
    result = subprocess.run(command, capture_output=True)
    assert result.returncode != 0
    assert b"too large for AVR" in result.stderr


@pytest.mark.parametrize(("n_features", "target"), [(65_535, "host"), (300, "avr")])
def test_the_largest_sums_and_biases_are_exact(tmp_path, n_features, target):
    weights = np.repeat([127, -127, -128], 4)
    sums = 255 * n_features * weights[::4]
    bias = np.array([[-s, 1 - s, INT32.min, INT32.max] for s in sums], np.int32).ravel()
    group = LinearBits(np.tile(weights[:, None], n_features).astype(np.int8), bias)
    export.write(model_of(n_features, group), tmp_path / "model.h")
    batches = one_of_each_type([[255] * n_features, [-128] * n_features])
    if target == "avr":
        codes, _ = run_on_avr(tmp_path, batches, "avr-gcc", ["-O1"])
    else:
        codes, _ = run_on_host(tmp_path, batches, SANITIZERS)
    exact = np.concatenate(batches).astype(np.int64) @ group.weights.T + bias > 0
    np.testing.assert_array_equal(codes, np.packbits(exact, axis=1, bitorder="little"))


def test_other_rows_are_not_wrapped_or_cut_for_int8_weights(float_bits):
    group = LinearBits(np.array([[1, 0], [-1, 0], [1, 0]], np.int8), np.array([0, 0, -255]))
    rows = [[0.5, 0], [-1, 200], [256, 0], [255, 0], [-129, 0], [3e38, 0], [1, np.nan]]
    expected = [[1, 0, 0], [0, 1, 0], [1, 0, 1], [1, 0, 0], [0, 1, 0], [1, 0, 1], [0, 0, 0]]
    assert float_bits(group, rows) == expected


def test_tiny_weights_keep_their_sign(float_bits):
    weights = np.array([[1e-8], [-1e-8], [1e-45], [-1e-45]], np.float32)
    rows = [[1], [-1], [0], [np.nan]]
    expected = [[1, 0, 1, 0], [0, 1, 0, 1], [0] * 4, [0] * 4]
    assert float_bits(LinearBits(weights, np.zeros(4)), rows) == expected


def test_a_sine_is_zero_at_whole_numbers_and_nan(float_bits):
    ones = [0.5, 2.25, -1.5, 1e-30, 70_000.5, 8_388_606.5]
    minus_ones = [1.5, -0.5, -2.25, -1e-30, 8_388_607.5]
    zeros = [0, 1, -1, 2, 2**23, 2**31, -3e38, np.inf, -np.inf, np.nan]
    group = SineBits(np.array([[[1.0], [0]]] * 2), np.array([[0, 0.5], [0, -0.5]]))
    expected = [[1, 0]] * len(ones) + [[0, 1]] * len(minus_ones) + [[0, 0]] * len(zeros)
    assert float_bits(group, [[t] for t in ones + minus_ones + zeros]) == expected


def test_a_far_row_leaves_a_kernel_bit_its_bias_and_nan_gives_zero(float_bits):
    group = KernelBits(np.array([[1e6]]), 1.0, np.array([[-2.0], [2.0]]), np.array([1.0, -1.0]))
    rows = [[1e6], [1e6 + 0.5], [1e6 + 1], [0], [3e38], [-np.inf], [np.nan]]
    assert float_bits(group, rows) == [[0, 1]] * 2 + [[1, 0]] * 4 + [[0, 0]]


def run_main(folder, body, data=b""):
    source = f'#include <stdio.h>\n#include "model.h"\nint main(void) {{ {body} }}\n'
    (folder / "main.c").write_text(source)
    run(program("gcc"), *STRICT, *SANITIZERS, "-std=c99", "main.c", cwd=folder)
    return run(folder / "a.out", input=data)


def test_constants_read_back_bit_for_bit(tmp_path):
    values = np.random.default_rng(0).integers(0, 2**32, 5_000, np.uint32).view(np.float32)
    edges = np.array([1e-8, 1e-45, -1e-39, -0.0, 1, 3.4028235e38, 7.038531e-26], np.float32)
    weights = np.concatenate([edges, values[np.isfinite(values)]])
    export.write(
        model_of(len(weights), LinearBits(weights[None], np.ones(1))), tmp_path / "model.h"
    )
    body = "fwrite(model_linear_weights_, sizeof model_linear_weights_, 1, stdout);"
    assert run_main(tmp_path, body) == weights.tobytes()


def test_exp_is_within_two_ulps_down_to_the_smallest_normal_float(tmp_path):
    export.write(MAKERS["kernel"](2, 1), tmp_path / "model.h")
    t = np.concatenate([np.linspace(0, 87.33, 500_000), np.geomspace(1e-40, 1, 1_000)]).astype("f4")
    beyond = np.array([87.34, 1e30, np.inf], np.float32)
    body = """float t;
        while (fread(&t, 4, 1, stdin)) { t = model_decay_(t); fwrite(&t, 4, 1, stdout); }"""
    found = np.frombuffer(run_main(tmp_path, body, t.tobytes() + beyond.tobytes()), np.float32)
    exact = np.exp(-t.astype(np.float64))
    assert (np.abs(found[: len(t)] - exact) / np.spacing(exact.astype(np.float32))).max() <= 2
    assert found[len(t) :].tolist() == [0, 0, 0]
