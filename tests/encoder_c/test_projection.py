import functools
import itertools
import struct

import numpy as np
import pytest

from halfhash import Model
from halfhash.bindings import KernelBits, LinearBits, SineBits, Spec
from tests.encoder_c.blobs import blob, section
from tests.encoder_c.machines import (
    AT_END,
    MACHINES,
    MORE_MACHINES,
    SOURCES,
    STRICT,
    Encode,
    Machine,
    runner,
)
from tests.support import oracle, program, run
from tests.support.models import DTYPES, MAKERS, byte_rows, kernel_model, linear_model, mixed_model

KINDS = [name for name in MAKERS if name != "half"]


def encode_all(machine, cases, **options):
    requests = [Encode(model.to_bytes(), rows, **options) for model, rows in cases]
    return [codes_of(*pair) for pair in zip(cases, machine(requests), strict=True)]


def codes_of(case, reply):
    model, rows = case
    assert reply.status == 0
    return np.frombuffer(reply.codes, np.uint8).reshape(len(rows), model.n_bytes)


def assert_all_agree(machine, cases, **options):
    for (model, rows), codes in zip(cases, encode_all(machine, cases, **options), strict=True):
        oracle.assert_agrees(model._spec, rows, codes)


def model_of(n_features, bits):
    return Model._from_spec(Spec.of(n_features, bits))


@functools.cache
def boundary_cases():
    rng = np.random.default_rng(0)
    cases = []
    for seed, (kind, dtype, n_features) in enumerate(
        itertools.product(KINDS, DTYPES, [1, 3, 16, 33, 64, 128, 130])
    ):
        model = MAKERS[kind](n_features, int(rng.choice([1, 7, 9, 57, 64, 65, 129])), seed)
        cases.append((model, byte_rows(dtype, rng.choice([1, 5, 7, 25, 50]), n_features, seed)))
    for dtype in ("uint8", "float32"):
        cases.append((mixed_model(32, 70), byte_rows(dtype, 200, 32)))
        cases.append((kernel_model(3, 70, n_anchors=1025), byte_rows(dtype, 7, 3)))
        cases.append((linear_model(5000, 9, integer=True), byte_rows(dtype, 7, 5000)))
    return cases


@pytest.mark.parametrize(("gap", "offset"), [(0, AT_END), (3, 1)])
def test_codes_match_the_definition_outside_the_margin(machine, gap, offset):
    assert_all_agree(machine, boundary_cases(), gap=gap, offset=offset)


@pytest.mark.slow
def test_the_dsp_instructions_of_cortex_m4_match_the_definition():
    cases = [
        (linear_model(n_features, n_bits, integer=True), byte_rows(dtype, 5, n_features))
        for n_features, n_bits in itertools.product([1, 4, 7, 130], [3, 4, 13, 64])
        for dtype in ("uint8", "int8")
    ]
    assert_all_agree(runner(MORE_MACHINES["cortex-m4"]), cases, gap=3, offset=1)


@pytest.mark.parametrize("n_features", [128, 16_384, 65_535])
def test_int8_sums_are_exact_at_the_extremes_in_any_type(machine, n_features):
    cases = []
    for value, dtype in [(255, "uint8"), (-128, "int8")]:
        weights = np.repeat([127, -127, -128], 4)[:, None].repeat(n_features, axis=1)
        bias = -value * weights.sum(axis=1) + np.tile([0, 1, 0, 0], 3)
        bias[2::4], bias[3::4] = -(2**31), 2**31 - 1
        model = model_of(n_features, LinearBits(weights.astype(np.int8), bias))
        cases += [(model, np.full((1, n_features), value, t)) for t in (dtype, "int16", "float32")]
    for codes in encode_all(machine, cases):
        assert codes.tolist() == [[0b1010_1010, 0b1010]]


def test_a_code_depends_on_the_values_of_its_own_row_alone(machine):
    """Each sum is zero on paper, so any change in rounding would show."""
    rng = np.random.default_rng(0)
    row = rng.integers(0, 128, (1, 150))
    weights, anchors = rng.standard_normal((70, 150)), rng.uniform(0, 128, (150, 150))
    nearness = np.exp(-4e-6 * ((row - anchors) ** 2).sum(axis=1))
    for bits in (
        LinearBits(weights, -weights @ row[0]),
        SineBits(weights[:, None], -weights @ row.T),
        KernelBits(anchors, 4e-6, weights, -weights @ nearness),
    ):
        model = model_of(150, bits)
        cases = [(model, row.repeat(n, axis=0).astype(t)) for n in (1, 13) for t in DTYPES]
        codes = np.unique(np.vstack(encode_all(machine, cases)), axis=0)
        assert len(codes) == 1
        assert 0 < np.unpackbits(codes).sum() < 70


def test_ties_and_nan_give_zero(machine):
    rows = np.array([[0], [1], [-1], [2], [2.0**30], [np.nan], [0.5], [-1.5]], np.float32)
    one, zero = np.ones((8, 1)), np.zeros(8)
    expected = [
        (LinearBits(one, zero), [0, 1, 0, 1, 1, 0, 1, 0]),
        (LinearBits(one.astype(np.int8), zero), [0, 1, 0, 1, 1, 0, 1, 0]),
        (SineBits(one[:, None], zero[:, None]), [0, 0, 0, 0, 0, 0, 1, 1]),
        (KernelBits(np.zeros((1, 1)), 1.0, -one, one[:, 0]), [0, 1, 1, 1, 1, 0, 1, 1]),
    ]
    found = encode_all(machine, [(model_of(1, bits), rows) for bits, _ in expected])
    assert [(codes.ravel() / 255).tolist() for codes in found] == [codes for _, codes in expected]


def test_the_exponential_holds_its_margin_over_its_whole_range(machine):
    x = np.linspace(0, 9, 300, dtype=np.float32)
    weights = np.exp(np.repeat(x.astype(np.float64), 2) ** 2)[:, None]
    slack = 2 * oracle.EPSILON * (18 + 9 * np.log(weights[:, 0])) * np.tile([1, -1], 300)
    model = model_of(1, KernelBits(np.zeros((1, 1)), 1.0, weights, slack - 1))
    assert_all_agree(machine, [(model, x[:, None])])


def test_the_check_covers_every_kind(machine):
    rows = byte_rows("float32", 200, 40)
    rows[195, 39] = np.inf
    replies = machine([Encode(MAKERS[k](40, 30).to_bytes(), rows, checked=True) for k in KINDS])
    assert {(reply.status, reply.bad_row) for reply in replies} == {(-9, 195)}


def test_a_small_blob_cannot_ask_for_a_vast_table():
    bits = SineBits(np.zeros((4, 65_535, 40)), np.full((4, 65_535), 0.5))
    assert model_of(40, bits).encode(np.ones(40)) == 15


def test_sections_of_the_wrong_size_are_refused(reader):
    def payload(n, m, *floats):
        return struct.pack(f"<HH{len(floats)}f", n, m, *floats)

    cases = [
        (b"LINE", payload(1, 0, 1, 1), 0),
        (b"LINE", payload(1, 0, 1), -6),
        (b"LINE", payload(1, 1, 1, 1), -6),
        (b"LINE", payload(1, 2, 1, 1), -7),
        (b"SINE", payload(1, 1, 1, 1), 0),
        (b"SINE", payload(1, 0), -6),
        (b"SINE", payload(32_768, 32_768), -6),  # 2^33 bytes, which is 0 in 32 bits
        (b"KERN", payload(1, 1, 1, 1, 1, 1), 0),
        (b"KERN", payload(1, 1), -6),
        (b"KERN", payload(1, 0, 1, 1), -6),
        *((b"KERN", payload(1, 1, gamma, 1, 1, 1), -6) for gamma in (0, -1, np.inf, np.nan)),
    ]
    row = np.ones((1, 1), np.uint8)
    blobs = [blob(section(tag, data), n_features=1, n_bits=1) for tag, data, _ in cases]
    replies = reader([Encode(data, row) for data in blobs])
    assert [reply.status for reply in replies] == [status for *_, status in cases]


def test_a_build_for_half_alone_calls_other_kinds_unsupported():
    run(program("gcc"), *STRICT, "-DHALFHASH_HALF_ONLY", "-fsyntax-only", *SOURCES)
    machine = runner(Machine("half-only", "scalar"))
    requests = [
        Encode(make(8, 40).to_bytes(), byte_rows("uint8", 1, 8)) for make in MAKERS.values()
    ]
    assert [reply.status for reply in machine(requests)] == [0] + [-7] * len(KINDS)


def test_the_arm_dot_product_runs_only_when_the_mask_has_it():
    request = Encode(linear_model(8, 8, integer=True).to_bytes(), byte_rows("uint8", 1, 8))
    misinformed = Machine(
        "aarch64", "neon", emulator=MACHINES["aarch64"].emulator, told_by_os=0x200
    )
    with pytest.raises(AssertionError, match="Illegal instruction"):
        runner(misinformed)([request])
