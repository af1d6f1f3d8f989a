"""Apps store codes, so a bundled model must give the same codes in every release."""

import hashlib
import re
from importlib.resources import files
from pathlib import Path

import numpy as np
import pytest

import halfhash

FINGERPRINTS = {
    "pixels-128": 0xBD66BE62362C9B07,
    "pixels-256": 0x785AE53C87A5FF15,
    "sift-64": 0x35782F21AB145CE0,
    "sift-128": 0x57D76658B2B4C712,
    "sift-256": 0x2262BCA879515A32,
}
# The start of the SHA-256 of the codes that tests/support/oracle.py gives for 70 golden rows.
DIGESTS = {
    "pixels-128": "68bf8d4ebeac5c70",
    "pixels-256": "bbc07d09917c9d3d",
    "sift-64": "c8ec1ccf6a8e825c",
    "sift-128": "fc6688e921452aa8",
    "sift-256": "3946344e47e81545",
}


@pytest.mark.parametrize("name", FINGERPRINTS)
def test_a_bundled_model_keeps_its_bits(name):
    model = halfhash.load(name)
    assert (model.n_features, model.n_bits) == (128, int(name.split("-")[1]))
    assert model.fingerprint == FINGERPRINTS[name]


@pytest.mark.parametrize("name", FINGERPRINTS)
def test_a_bundled_model_gives_its_golden_codes(name):
    with np.load(Path(__file__).parent / "golden/pixels.npz") as golden:
        if name.startswith("pixels"):
            codes = halfhash.extract(golden["clouds.image"], name, 70).codes
        else:
            codes = halfhash.load(name).encode(golden["clouds.rows"])
    assert hashlib.sha256(codes.tobytes()).hexdigest().startswith(DIGESTS[name])


@pytest.mark.parametrize("name", ["pixels-128", "sift-64", "sift-128"])
def test_a_shorter_model_is_the_start_of_the_longest(name):
    family, n_bits = name.split("-")
    assert halfhash.load(f"{family}-256").truncate(int(n_bits)).fingerprint == FINGERPRINTS[name]


def test_the_credits_list_the_training_photos_and_no_others():
    listed = (Path(__file__).parents[1] / "scripts/photos.tsv").read_text(encoding="utf-8")
    rows = [line.split("\t") for line in listed.splitlines()]
    training = [row[1:] for row in rows if row[0] == "training"]
    page = (files("halfhash") / "models/CREDITS.md").read_text(encoding="utf-8")
    sift, pixels = (
        [line.strip("| ").split(" | ") for line in table.splitlines()]
        for table in re.findall(r"---\|\n((?:\|.*\n)+)", page)
    )
    assert sift == training
    permissive = r"CC0|CC-BY-\d\.0|BSD-3-Clause|Public domain"
    assert pixels == [row for row in training if re.fullmatch(permissive, row[3])]
