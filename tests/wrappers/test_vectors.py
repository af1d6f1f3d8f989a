"""The golden vectors of the other languages are what Python gives today."""

import json

import pytest

from tests.golden.record_wrappers import FOLDER, record

TOLERANCES = {"corners": 0.1, "homography": 0.1, "rotation": 0.01, "translation": 0.01}


def loosened(value, key=None):
    if isinstance(value, dict):
        return {key: loosened(part, key) for key, part in value.items()}
    if not isinstance(value, list):
        return value
    if key in TOLERANCES or key == "distances":
        return pytest.approx(value, abs=TOLERANCES.get(key, 0.001))
    return [loosened(part) for part in value]


def test_python_gives_the_golden_vectors():
    golden = json.loads((FOLDER / "wrappers.json").read_text())
    assert [len(case["sightings"]) for case in golden["find"]] == [2, 2]
    assert record() == loosened(golden)
