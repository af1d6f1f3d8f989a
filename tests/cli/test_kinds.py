"""`inspect` and `bench` on every kind of bit."""

import json
from dataclasses import replace
from itertools import count

import numpy as np
import pytest

import halfhash
from halfhash.bindings import HalfBits, KernelBits, LinearBits, SineBits, Spec
from halfhash.evaluation import _timing
from halfhash.evaluation._timing import EncoderTime, RowTime
from tests.support.models import MAKERS


@pytest.fixture
def models(tmp_path, monkeypatch):
    monkeypatch.setattr(_timing, "_MAX_ROWS", 50)
    for kind, make in MAKERS.items():
        spec = replace(make(16, 24)._spec, training={"method": f"by-{kind}"})
        halfhash.Model._from_spec(spec).save(tmp_path / kind)
    return list(MAKERS)


def test_bench_sets_models_beside_the_fastest(cli, models, tmp_path, monkeypatch):
    def coding_time(model, rows):
        """The nth model takes 10n ns in a batch and 600/n alone, and 1 on any other kernel."""
        n, timing = next(places), real(model, rows)
        own = EncoderTime(model.kernel, RowTime(10 * n, 0), RowTime(600 / n, 0), RowTime(1, 0))
        return replace(timing, kernels=(own, EncoderTime("other", *[RowTime(1, 0)] * 3)))

    places, real = count(1), halfhash.evaluation.coding_time
    monkeypatch.setattr(halfhash.evaluation, "coding_time", coding_time)
    lines = [line.split() for line in cli("bench", *models).out.splitlines()]
    for n, name in enumerate(models, 1):
        cli("export", name, "--to", "blob", "-o", "blob")
        size = f"{(tmp_path / 'blob').stat().st_size:,}"
        times = [f"{600 / n:.1f}", f"{len(models) / n:.1f}x", f"{10 * n:.1f}", f"{n:.1f}x"]
        assert [size, *times] in [line[4:] for line in lines if line[:1] == [name]]


def test_bench_prints_a_row_for_each_of_several_models(cli, models):
    lines = [line.split()[:4] for line in cli("bench", "half", "sine").out.splitlines()]
    assert ["half", "by-half", "half", "24"] in lines
    assert ["sine", "by-sine", "sine", "24"] in lines
    assert "Ratio" not in cli("bench", "half").out


@pytest.mark.parametrize("weight_type", ["int8", "float32"])
def test_inspect_describes_each_kind_of_a_mixed_model(cli, weight_type):
    spec = Spec.of(
        4,
        HalfBits(np.array([[0, 1]])),
        LinearBits(np.ones((2, 4), weight_type), np.zeros(2)),
        SineBits(np.ones((3, 2, 4)), np.zeros((3, 2))),
        KernelBits(np.ones((7, 4)), 0.25, np.ones((5, 7)), np.zeros(5)),
    )
    halfhash.Model._from_spec(spec).save("mixed.hhm")
    text = cli("inspect", "mixed.hhm").out
    assert "1 half, 2 linear, 3 sine, 5 kernel" in text
    assert f"{weight_type} weights" in text
    assert "up to 2 factors" in text
    assert "7 anchors, gamma 0.25" in text
    kinds = json.loads(cli("inspect", "mixed.hhm", "--json").out)["kinds"]
    assert [{key: value for key, value in kind.items() if value} for kind in kinds] == [
        {"name": "half", "n_bits": 1},
        {"name": "linear", "n_bits": 2, "weight_type": weight_type},
        {"name": "sine", "n_bits": 3, "weight_type": "float32", "n_factors": 2},
        {"name": "kernel", "n_bits": 5, "weight_type": "float32", "n_anchors": 7, "gamma": 0.25},
    ]


def test_inspect_speaks_of_a_bound_only_where_there_is_one(cli):
    MAKERS["half"](8, 2, training={"per_bit": {"gamma": [3.0, 4.0]}}).save("model.hhm")
    assert "bound" not in cli("inspect", "model.hhm").out


@pytest.mark.parametrize(("n_bits", "expected"), [(4, 2), (2, 1), (1, 0)])
def test_inspect_counts_the_bits_from_the_method_that_are_left(cli, n_bits, expected):
    training = {"per_bit": {"from_method": [False, True, False, True]}}
    MAKERS["half"](8, 4, training=training).truncate(n_bits).save("model.hhm")
    assert json.loads(cli("inspect", "model.hhm", "--json").out)["n_bits_from_method"] == expected
    text = cli("inspect", "model.hhm").out
    assert f"{expected} of {n_bits} bit" in text
    assert "from_method" not in text
