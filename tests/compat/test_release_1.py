"""Pickles and programs from release 1 give what they gave then."""

import json
import pickle
from pathlib import Path

import pytest
from sklearn.base import clone

import halfhash
from tests.compat.runners import RUNNERS
from tests.compat.values import LABELS, ROWS, public_values, without_new_keys

RELEASE = Path(__file__).with_name("release_1")
VALUES = json.loads((RELEASE / "pickles.json").read_text())

# scikit-learn warns of any pickle from another version of itself.
pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning")


def load(name):
    return pickle.loads((RELEASE / "pickles" / f"{name}.pickle").read_bytes())


@pytest.mark.parametrize("name", VALUES)
def test_a_pickle_gives_its_values_and_pickles_again(name):
    loaded, recorded = load(name), VALUES[name]
    for value in (loaded, pickle.loads(pickle.dumps(loaded))):
        assert without_new_keys(public_values(value), recorded) == recorded


@pytest.mark.parametrize("name", [name for name in VALUES if name != "Sequences"])
def test_a_pickle_loads_as_the_public_class(name):
    packages = halfhash, halfhash.trainer, halfhash.evaluation, halfhash.export
    public = name.partition("-")[0]
    assert [type(load(name))] == [getattr(p, public) for p in packages if public in p.__all__]


@pytest.mark.parametrize("name", [name for name in VALUES if name.endswith("-unfitted")])
def test_an_unfitted_estimator_fits_like_a_new_one(name):
    loaded, new = load(name), clone(load(name))
    assert loaded.fit(ROWS, LABELS).model_.to_bytes() == new.fit(ROWS, LABELS).model_.to_bytes()


def test_matches_still_hold_their_photos(tmp_path):
    load("Matches-photos").plot(tmp_path / "matches.png")
    assert (tmp_path / "matches.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize("name", RUNNERS)
def test_a_program_prints_what_it_did(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    recorded = json.loads((RELEASE / "outputs" / f"{name}.json").read_text())
    assert without_new_keys(RUNNERS[name](), recorded) == recorded
