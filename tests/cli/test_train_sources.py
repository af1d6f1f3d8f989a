import runpy
import shutil
import sys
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
        ("photos -o photos/a.JPG", "so it was kept"),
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


def test_a_pixel_model_comes_from_photos_or_from_rows(cli, photos):
    rows, labels = halfhash.data.tracks_from_photos("photos", extractor="pixels")
    np.savez("both.npz", X=rows, y=labels)
    expected = halfhash.train(rows, labels, n_bits=8).encode(
        halfhash.extract("photos/a.JPG", None).rows
    )
    for source in "photos", "both.npz:X -l both.npz:y":
        cli("train", *source.split(), "--extractor", "pixels", "-b", 8, "-o", "m.hhm")
        assert np.array_equal(
            halfhash.extract("photos/a.JPG", halfhash.load("m.hhm")).codes, expected
        )


@pytest.fixture
def own_extractor(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", [*sys.path])
    (tmp_path / "mine.py").write_text(
        "import cv2\n"
        "def find(image):\n"
        "    keypoints, rows = cv2.SIFT_create().detectAndCompute(image, None)\n"
        "    return keypoints, rows[:, :40]\n"
    )


def test_a_function_in_a_file_gives_the_model_that_python_gives(cli, photos, own_extractor):
    cli("train", "photos", "--extractor", "mine.py:find", "-b", 8, "--seed", 3, "-o", "m.hhm")
    find = runpy.run_path("mine.py")["find"]
    assert halfhash.load("m.hhm").n_features == 40
    assert_trained_on(*halfhash.data.tracks_from_photos("photos", extractor=find, random_state=3))


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("photos --extractor orb", "Give sift, pixels, FILE.py:FUNCTION"),
        ("photos --extractor typo.py:find", "typo.py"),
        ("photos --extractor mine.py:typo", "has no attribute 'typo'"),
        ("photos --extractor no_such_module:find", "No module named"),
        ("photos --extractor math:pi", "is a float. Name a function"),
        ("photos --extractor numpy:negative", "The extractor returned ndarray"),
        ("X.npy --extractor mine.py:find", "X.npy is not a folder of photos"),
        ("a.db --extractor pixels", "a.db is not a folder of photos"),
        ("photos/a.JPG --extractor pixels", "is one photo"),
        ("X.npy --extractor pixels", "128 bytes each"),
    ],
)
def test_a_wrong_extractor_is_explained(cli, photos, given, own_extractor, words, message):
    said = cli("train", *words.split(), "-o", "m.hhm", status=1).err
    assert message in " ".join(said.split())
    assert not Path("m.hhm").exists()
