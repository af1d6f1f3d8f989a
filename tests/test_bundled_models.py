"""Apps store codes, so a bundled model must give the same codes in every release."""

from importlib.resources import files
from pathlib import Path

import pytest

import halfhash

FINGERPRINTS = {64: 0x35782F21AB145CE0, 128: 0x57D76658B2B4C712, 256: 0x2262BCA879515A32}


@pytest.mark.parametrize("n_bits", FINGERPRINTS)
def test_a_bundled_model_keeps_its_bits(n_bits):
    model = halfhash.load(f"sift-{n_bits}")
    assert (model.n_features, model.n_bits) == (128, n_bits)
    assert model.fingerprint == FINGERPRINTS[n_bits]


@pytest.mark.parametrize("n_bits", [64, 128])
def test_a_shorter_model_is_the_start_of_the_longest(n_bits):
    assert halfhash.load("sift-256").truncate(n_bits).fingerprint == FINGERPRINTS[n_bits]


def test_the_credits_list_the_training_photos_and_no_others():
    listed = (Path(__file__).parents[1] / "scripts/photos.tsv").read_text(encoding="utf-8")
    rows = [line.split("\t") for line in listed.splitlines()]
    page = (files("halfhash") / "models/CREDITS.md").read_text(encoding="utf-8")
    credited = [line.strip("| ").split(" | ") for line in page.split("---|\n")[1].splitlines()]
    assert credited == [row[1:] for row in rows if row[0] == "training"]
