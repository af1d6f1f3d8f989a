"""`halfhash extract`, and the files that it writes."""

import json
import os
import sys
from pathlib import Path
from xml.etree import ElementTree

import h5py
import numpy as np
import PIL.Image
import pytest

import halfhash
from tests.support.scenes import texture

FIELDS = {
    "keypoints": "points",
    "scores": "strengths",
    "sizes": "sizes",
    "angles": "angles",
    "codes": "codes",
    "rows": "rows",
}


def save(name, image):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    PIL.Image.fromarray(image).save(name)


@pytest.fixture
def photos(cli, monkeypatch):
    """Two photos of one name and a blank one, by the names that they should get in a file."""
    monkeypatch.setitem(sys.modules, "cv2", None)
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    images = {
        "blank.png": np.zeros((40, 50), np.uint8),
        "day/a.png": texture(),
        "night/a.png": np.dstack([texture(120, 90), texture(120, 90)[::-1], texture(120, 90)]),
    }
    for name, image in images.items():
        save(f"in/{name}", image)
    return images


def test_hdf5_has_a_group_for_each_photo(cli, photos):
    cli(*["extract", "in", "-o", "out.h5", "-m", "pixels-128", "-n", "30", "--rows"])
    with h5py.File("out.h5") as file:
        assert int(file.attrs["fingerprint"], 16) == halfhash.load("pixels-128").fingerprint
        assert [len(file[name]["codes"]) for name in photos] == [0, 30, 30]
        for name, image in photos.items():
            expected = halfhash.extract(image, "pixels-128", 30)
            assert file[name]["image_size"][:].tolist() == [image.shape[1], image.shape[0]]
            for key, field in FIELDS.items():
                np.testing.assert_array_equal(
                    file[name][key], getattr(expected, field), strict=True
                )
    np.testing.assert_array_equal(halfhash.data.read("out.h5:night/a.png/codes"), expected.codes)
    assert halfhash.data.read("out.h5:blank.png/codes").shape == (0, 16)


def test_npz_joins_the_photos_and_needs_no_pickle(cli, photos):
    paths = [f"in/{name}" for name in photos]
    facts = json.loads(cli("extract", *paths, "-o", "out.npz", "--rows", "--json").out)
    with np.load("out.npz", allow_pickle=False) as file:
        arrays = dict(file)
    assert arrays["photos"].tolist() == [photo["name"] for photo in facts["photos"]] == list(photos)
    assert arrays["image_sizes"].tolist() == [[50, 40], [200, 160], [90, 120]]
    assert int(arrays["fingerprint"].item(), 16) == halfhash.load("pixels-256").fingerprint
    assert facts["n_keypoints"] == len(arrays["codes"]) > 0
    for key, field in FIELDS.items():
        parts = np.split(arrays[key], arrays["offsets"][1:-1])
        for part, image in zip(parts, photos.values(), strict=True):
            np.testing.assert_array_equal(part, getattr(halfhash.extract(image), field))
    cli("encode", "pixels-256", "out.npz:rows", "-o", "codes.npy")
    np.testing.assert_array_equal(np.load("codes.npy"), halfhash.data.read("out.npz:codes"))


@pytest.mark.filterwarnings("default")
def test_a_bad_photo_is_named_and_the_rest_are_kept(cli, photos):
    Path("in/cut.png").write_bytes(Path("in/day/a.png").read_bytes()[:200])
    for _ in range(2):  # The second run finds the first one's output among the photos.
        result = cli("extract", "in", "-o", "in/out.npz", "--json")
        assert [file["path"] for file in json.loads(result.out)["skipped"]] == ["in/cut.png"]
        assert "Skipped: in/cut.png is damaged" in result.err
    with np.load("in/out.npz") as file:
        assert file["photos"].tolist() == list(photos)
        assert "rows" not in file


@pytest.mark.skipif(sys.platform != "linux", reason="Other systems refuse such a name.")
def test_a_name_that_is_not_utf8_is_escaped(cli):
    save(name := os.fsdecode(b"caf\xe9.png"), texture())
    cli("extract", name, "-o", "out.h5", "--plot", "out.jpg")
    with h5py.File("out.h5") as file:
        assert list(file) == [r"caf\xe9.png"]


def test_keypoints_lie_and_are_drawn_only_where_the_mask_allows(cli, photos):
    mask = np.zeros((160, 200, 3), np.uint8)
    mask[:, :60, 2] = 1
    save("mask.png", mask)
    cli(*["extract", "in/day/a.png", "--mask", "mask.png", "-o", "out.npz", "--plot", "out.png"])
    assert 40 < halfhash.data.read("out.npz:keypoints")[:, 0].max() < 60.5
    picture = np.array(PIL.Image.open("out.png"), int)
    left, right = np.array_split(picture[..., 0] - picture[..., 2] > 100, 2, axis=1)
    assert left.any()
    assert not right.any()


def test_a_picture_has_the_format_that_its_name_says(cli, photos):
    for name in ("out.jpeg", "out.svg", "out.pdf"):
        cli("extract", "in/blank.png", "-o", "out.npz", "--plot", name)
    assert Path("out.jpeg").read_bytes().startswith(b"\xff\xd8")
    assert Path("out.pdf").read_bytes().startswith(b"%PDF")
    assert ElementTree.parse("out.svg").getroot().tag == "{http://www.w3.org/2000/svg}svg"


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ("in absent.jpg -o old.npz", "absent.jpg: No such"),
        ("text.jpg -o old.npz", "text.jpg is damaged"),
        ("empty -o old.npz", "no files were found"),
        ("in -o old.npz -m sift-256", "pixels-256"),
        ("in -o out.csv", ".npz or .h5"),
        ("in -o old.npz --plot out.txt", ".png"),
        ("in -o old.npz --plot in/day/a.png", "also an input"),
        ("in/day -o old.npz --mask in/blank.png --plot in/blank.png", "also an input"),
        ("in old.npz -o old.npz", "also an input"),
        ("in -o old.npz --mask in/blank.png", "in/day/a.png: The mask has shape"),
        ("in -o /dev/stdout --json", "mixed on stdout"),
    ],
)
def test_a_mistake_is_named_and_no_file_changes(cli, photos, arguments, expected):
    def contents():
        return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}

    Path("empty").mkdir()
    for name in ("old.npz", "text.jpg"):
        Path(name).write_text("kept")
    before = contents()
    result = cli("extract", *arguments.split(), status=1)
    assert expected in result.err
    assert (result.out, contents()) == ("", before)
