import json
from pathlib import Path

import numpy as np
import pytest

import halfhash
from halfhash.trainer import Hasher

TRAIN = ("train", "X.npy", "-l", "y.npy", "-b", 12)


def test_the_learned_codes_are_saved(cli, given):
    said = cli(*TRAIN, "-m", "bsh", "-o", "m.hhm", "--codes", "codes.npy")
    expected = halfhash.trainer.BSH(n_bits=12, random_state=0).fit(given.X, given.y)
    assert np.array_equal(np.load("codes.npy"), expected.codes_)
    assert not np.array_equal(expected.codes_, halfhash.load("m.hhm").encode(given.X))
    assert "300 learned codes" in said.out


def test_a_method_without_learned_codes_saves_the_encoded_rows_and_says_so(cli, given):
    said = cli(*TRAIN, "-m", "rhalf-jsd", "-o", "m.hhm", "--codes", "codes.npy")
    assert np.array_equal(np.load("codes.npy"), given.model.encode(given.X))
    assert "300 encoded rows, since rhalf-jsd learns no codes" in said.out


@pytest.mark.parametrize(("method", "kind"), [("bsh", "learned"), ("lsh", "encoded")])
def test_json_names_the_kind_of_codes(cli, given, method, kind):
    facts = json.loads(cli(*TRAIN, "-m", method, "-o", "m.hhm", "--codes", "c.npy", "--json").out)
    assert (facts["codes_path"], facts["codes"]) == ("c.npy", kind)


@pytest.mark.parametrize(
    ("codes", "message"),
    [
        ("X.npy", "is also an input"),
        ("y.npy", "is also an input"),
        ("link.npy", "is also an input"),
        ("m.npy", "is also the model's file"),
        ("folder/../m.npy", "is also the model's file"),
        ("folder", "is a folder"),
        ("missing/codes.npy", "does not exist"),
        ("codes.csv", "written as .npy"),
    ],
)
def test_a_bad_path_is_refused_before_training(cli, given, monkeypatch, codes, message):
    monkeypatch.setattr(Hasher, "fit", lambda *_: pytest.fail("Training began."))
    Path("folder").mkdir()
    Path("link.npy").symlink_to("X.npy")
    assert message in cli(*TRAIN, "-o", "m.npy", "--codes", codes, status=1).err
    assert np.array_equal(np.load("X.npy"), given.X)
    assert not Path("m.npy").exists()
