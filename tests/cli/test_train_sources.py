import shutil
from pathlib import Path

import cv2
import numpy as np
import pytest
from skimage import data

import halfhash
from tests.support import shared


@pytest.fixture
def photos(tmp_path):
    (tmp_path / "photos").mkdir()
    cv2.imwrite(str(tmp_path / "photos/a.JPG"), data.camera()[80:240, 180:340])


def assert_trained_on(X, y):
    expected = halfhash.train(X, y, n_bits=8, random_state=3)
    assert np.array_equal(halfhash.load("m.hhm").encode(X), expected.encode(X))


@pytest.mark.filterwarnings("always:Skipped")
def test_a_folder_gives_the_model_that_python_gives(cli, photos):
    Path("photos/notes.txt").write_text("Holiday")
    said = cli("train", "photos/", "-b", 8, "--seed", 3, "-o", "m.hhm")
    assert "Warning: Skipped: photos/notes.txt" in said.err
    with pytest.warns(UserWarning, match="notes"):
        tracks = halfhash.data.tracks_from_photos("photos", random_state=3)
    assert_trained_on(*tracks)


def test_a_database_gives_the_model_that_python_gives(cli):
    shutil.copyfile(shared("data/formats/colmap_maupertuis.db"), "database.db")
    cli("train", "database.db", "-b", 8, "--seed", 3, "-o", "m.hhm")
    assert_trained_on(*halfhash.data.tracks_from_colmap("database.db", random_state=3))


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("photos -l y.npy -o m.hhm", "Leave out --labels"),
        ("photos -o photos/a.JPG", "is also an input"),
        ("empty -o m.hhm", "Cannot train on empty: There is no usable photo"),
        ("text.db -o m.hhm", "not a COLMAP database"),
    ],
)
def test_a_mistake_is_explained(cli, photos, words, message):
    Path("empty").mkdir()
    Path("text.db").write_text("Holiday")
    assert message in cli("train", *words.split(), status=1).err
    assert not Path("m.hhm").exists()


def test_the_codes_of_an_earlier_run_among_the_photos_are_replaced(cli, photos):
    np.save("photos/codes.npy", [0])
    cli("train", "photos", "-b", 16, "-o", "m.hhm", "--codes", "photos/codes.npy")
    assert np.load("photos/codes.npy").shape[1:] == (2,)


@pytest.mark.parametrize(
    ("words", "message"),
    [("X.npy -o model.h", "export that"), ("both.npz:X -l y -o new.hhm", "--labels both.npz:y")],
)
def test_a_likely_slip_gets_the_right_command(cli, given, words, message):
    np.savez("both.npz", X=given.X, y=given.y)
    assert message in cli("train", *words.split(), status=1).err
