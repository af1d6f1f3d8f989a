"""The compiled header gives the oracle's codes."""

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from halfhash import Model, export
from halfhash.bindings import HalfBits, Spec
from tests.export.drivers import BUILDS, SANITIZERS, run_on_avr, run_on_host
from tests.support import oracle, program, run
from tests.support.models import DTYPES, half_model, random_rows

FLOAT_EDGES = [np.nan, np.inf, -np.inf, 0.0, -0.0, 1e-8, 1.0000001e-8, 1e-45, -3e38]


def hard_rows(dtype, n_rows, n_features, seed):
    """Random rows, of which every other one holds only the type's edge values, and so ties."""
    rows = random_rows(dtype, n_rows, n_features, seed)
    if dtype == "float32":
        edges = FLOAT_EDGES
    else:
        low, high = np.iinfo(dtype).min, np.iinfo(dtype).max
        edges = [low, low + 1, 0, high // 2, high // 2 + 1, high]
    rows[::2] = np.random.default_rng(seed).choice(edges, rows[::2].shape)
    return rows


def assert_as_defined(found, model, batches):
    codes = np.concatenate([oracle.encode(model._spec, batch) for batch in batches])
    previous = np.vstack([np.zeros_like(codes[0]), codes[:-1]])
    np.testing.assert_array_equal(found[0], codes)
    assert found[1] == np.unpackbits(codes ^ previous, axis=1).sum(axis=1).tolist()


@pytest.mark.slow
@pytest.mark.parametrize("build", BUILDS)
@settings(max_examples=5)
@given(n_features=st.integers(2, 600), n_bits=st.integers(1, 130), seed=st.integers(0, 999))
@example(n_features=128, n_bits=7, seed=0)
@example(n_features=3, n_bits=9, seed=0)
@example(n_features=65_535, n_bits=57, seed=0)
@example(n_features=96, n_bits=65, seed=0)
@example(n_features=128, n_bits=257, seed=0)
def test_every_input_type_matches_the_oracle(tmp_path, build, n_features, n_bits, seed):
    model = half_model(n_features, n_bits, seed)
    export.write(model, tmp_path / "model.h")
    batches = [hard_rows(dtype, 12, n_features, seed) for dtype in DTYPES]
    assert_as_defined(run_on_host(tmp_path, batches, SANITIZERS + BUILDS[build]), model, batches)


@pytest.mark.parametrize(("level", "n_bits"), [("-O2", 100), ("-Os", 4_096)])
@pytest.mark.parametrize("last", [255, 256])
def test_optimised_builds_reach_the_last_feature(tmp_path, level, n_bits, last):
    pairs = np.column_stack([np.arange(n_bits) % last, np.full(n_bits, last)])
    model = Model._from_spec(Spec.of(last + 1, HalfBits(pairs)))
    export.write(model, tmp_path / "model.h")
    batches = [hard_rows(dtype, 12, last + 1, 0) for dtype in DTYPES]
    assert_as_defined(run_on_host(tmp_path, batches, [level]), model, batches)


@pytest.mark.parametrize(
    ("compiler", "flags", "n_features", "n_bits"),
    [
        ("avr-gcc", ["-std=c99", "-O1"], 300, 65),
        ("avr-gcc", ["-std=c99", "-Os"], 128, 257),
        ("avr-g++", ["-std=c++11", "-Os"], 300, 600),
    ],
)
def test_avr_matches_the_oracle_with_no_table_in_ram(tmp_path, compiler, flags, n_features, n_bits):
    model = half_model(n_features, n_bits)
    export.write(model, tmp_path / "model.h")
    batches = [hard_rows(dtype, 2, n_features, 0) for dtype in DTYPES]
    assert_as_defined(run_on_avr(tmp_path, batches, compiler, flags), model, batches)

    _, data, bss = run(program("avr-size"), tmp_path / "avr.elf").splitlines()[1].split()[:3]
    drivers_own = model.n_bytes + 20  # The last code, the hex digits and an offset.
    assert int(data) + int(bss) <= drivers_own
