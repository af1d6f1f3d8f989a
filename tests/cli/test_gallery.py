"""`gallery` and `find`, and the other commands on a gallery."""

import json
import os
import sys
from pathlib import Path

import numpy as np
import PIL.Image
import pytest

import halfhash
from tests.export.galleries import view
from tests.support.galleries import picture

CORNERS = [[60, 20], [290, 45], [270, 220], [30, 200]]
AWKWARD = ['*/ "a" $HOME', "[bold]b[", "two\nlines", "\x1b[2J", "\u6d77", os.fsdecode(b"caf\xe9")]

pytestmark = pytest.mark.filterwarnings("always::UserWarning")


def save(path, pixels):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    PIL.Image.fromarray(pixels).save(path)


def names(path="g.hhg"):
    return halfhash.Gallery.load(path).names


@pytest.fixture
def made(cli, monkeypatch):
    """g.hhg holds "a" and "old/b", and frame.png shows the second. No extra can be imported."""
    save("in/a.png", picture(0))
    save("in/old/b.png", picture(1))
    save("c.png", picture(2))
    save("frame.png", view(1, CORNERS))
    for extra in ("cv2", "matplotlib"):
        monkeypatch.setitem(sys.modules, extra, None)
    assert cli("gallery", "in", "-o", "g.hhg").out == "Wrote g.hhg: 2 pictures.\n"


def test_a_picture_is_found_where_it_was_drawn(cli, made):
    found = json.loads(cli("find", "g.hhg", "frame.png", "c.png", "--json").out)
    (sighting,), none = (photo["sightings"] for photo in found["photos"])
    assert (sighting["name"], none) == ("old/b", [])
    np.testing.assert_allclose(sighting["corners"], CORNERS, atol=2)
    x, y, w = np.array(sighting["homography"]) @ [-0.5, -0.5, 1]
    np.testing.assert_allclose([x / w, y / w], CORNERS[0], atol=2)
    lines = cli("find", "g.hhg", "frame.png", "c.png").out.splitlines()
    assert lines[1].startswith(f"  old/b: {sighting['inliers']} inliers, corners (")
    assert lines[2:] == ["c.png: no picture found", "Found pictures in 1 of 2 photos."]


def test_the_outline_is_drawn_along_the_pictures_edge(cli, made):
    cli("find", "g.hhg", "frame.png", "--plot", "found.png")
    drawn = np.array(PIL.Image.open("found.png")).astype(int)
    # The frame is shown 2.5 times as large, beyond a margin and a title.
    middles = (np.roll(CORNERS, 1, axis=0) + CORNERS) / 2 * 2.5 + (10, 28)
    for x, y in middles.astype(int):
        near = drawn[y - 5 : y + 6, x - 5 : x + 6]
        assert (near[..., 0] - near[..., 2]).max() > 200


def test_pictures_are_added_replaced_removed_and_merged(cli, made):
    save("new/a.png", picture(3))
    result = cli("gallery", "g.hhg", "c.png", "new", "--remove", "old/b", "-o", "g.hhg")
    assert "2 pictures (1 added, 1 replaced, 1 removed)" in result.out
    assert "Replaced the gallery's 'a'" in result.err
    gallery = halfhash.Gallery.load("g.hhg")
    assert [one.name for one in gallery.find(picture(3))] == ["a"]
    cli("gallery", "in/old/b.png", "-o", "b.hhg")
    cli("gallery", "g.hhg", "b.hhg", "-o", "both.hhg")
    assert names("both.hhg") == ["c", "a", "b"]


def test_an_unreadable_file_is_named_and_the_rest_are_kept(cli, made):
    Path("in/a.txt").write_text("A caption, with its picture's name.")
    Path("in/cut.png").write_bytes(Path("c.png").read_bytes()[:500])
    for _ in range(2):  # The second run meets the first one's output.
        result = cli("gallery", "in", "in/a.png", "-o", "in/g.hhg", "--replace")
        assert "2 pictures. Skipped 2 files" in result.out
    assert "a.txt" in result.err
    assert "cut.png" in result.err
    assert names("in/g.hhg") == ["a", "old/b"]


def test_plain_pictures_and_duplicates_give_warnings(cli, made):
    save("blank.png", np.zeros((100, 100), np.uint8))
    save("again.png", picture(0))
    plain, duplicate = cli(
        "gallery", "g.hhg", "blank.png", "again.png", "-o", "g.hhg"
    ).err.splitlines()
    assert plain.startswith("Warning: 'blank' has too little texture")
    assert duplicate.startswith("Warning: 'again' looks like a duplicate of 'a'")


@pytest.mark.parametrize("name", AWKWARD, ids=ascii)
def test_a_name_stays_text(cli, name):
    file = f"in/{name}.png"
    save(file, picture(1))
    cli("gallery", "in", "-o", "g.hhg")
    (photo,) = json.loads(cli("find", "g.hhg", file, "--json").out)["photos"]
    assert [sighting["name"] for sighting in photo["sightings"]] == names() == [name]
    shown = name if name.isprintable() else ascii(name)[1:-1]
    _, line, _ = cli("find", "g.hhg", file, "--plot", "found.svg").out.splitlines()
    assert line.startswith(f"  {shown}: ")
    assert shown in cli("inspect", "g.hhg").out


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("gallery c.png -o g.hhg", "give it as the first argument"),
        ("gallery c.png -o frame.png", "--replace"),
        ("gallery c.png -o c.png --replace", "also an input"),
        ("gallery g.hhg absent.png -o g.hhg", "absent.png: No such file"),
        ("gallery in a.jpg -o new.hhg", "in/a.png and a.jpg would both be named 'a'"),
        ("gallery g.hhg --remove a.png -o g.hhg", "no picture named 'a.png'"),
        ("gallery c.png --remove a -o new.hhg", "needs a gallery"),
        ("gallery g.hhg c.png -n 100 -o g.hhg", "Leave out --keypoints"),
        ("gallery g.hhg c.png -m pixels-256 -o g.hhg", "Leave out --model"),
        ("gallery c.png -m sift-64 -o new.hhg", "pixel"),
        ("gallery model.hhm c.png -o new.hhg", "--model"),
        ("gallery X.npy y.npy -o new.hhg", "no usable photo"),
        ("gallery damaged.hhg c.png -o damaged.hhg", "checksum"),
        ("gallery headless.hhg c.png -o new.hhg", "Not a halfhash gallery"),
        ("find frame.png g.hhg", "Not a halfhash gallery"),
        ("find damaged.hhg frame.png", "checksum"),
        ("find g.hhg X.npy", "X.npy"),
        ("find g.hhg frame.png --plot frame.png", "also an input"),
        ("find g.hhg frame.png --plot found.gif", ".png"),
        ("inspect damaged.hhg --check", "checksum"),
        ("export damaged.hhg --to c -o out", "checksum"),
        ("export g.hhg --to blob --bits 8 -o out", "--bits"),
        ("encode g.hhg X.npy -o codes.npy", "is a gallery"),
        ("index g.hhg X.npy -o new.hhi", "is a gallery"),
        ("bench g.hhg model.hhm", "without models"),
    ],
)
def test_a_mistake_is_named_and_no_file_changes(cli, made, given, command, expected):
    save("a.jpg", picture(4))
    file = Path("g.hhg").read_bytes()
    Path("headless.hhg").write_bytes(file[4:])
    middle = len(file) * 3 // 4
    Path("damaged.hhg").write_bytes(file[:middle] + bytes([file[middle] ^ 1]) + file[middle + 1 :])
    before = {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}
    result = cli(*command.split(), status=1)
    assert expected in result.err.splitlines()[-1]
    assert result.out == ""
    assert {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")} == before


def test_inspect_lists_the_pictures(cli, made):
    facts = json.loads(cli("inspect", "g.hhg", "--check", "--json").out)
    assert (facts["checked"], facts["file_bytes"]) == (True, Path("g.hhg").stat().st_size)
    listed = [(one["name"], one["width"], one["height"]) for one in facts["pictures"]]
    assert listed == [("a", 320, 240), ("old/b", 320, 240)]


def test_bench_finds_a_picture_in_the_frame_that_it_times(cli, made):
    (own,) = json.loads(cli("bench", "g.hhg", "--photo", "frame.png", "--json").out)
    assert (own["n_pictures"], own["width"], own["python"]["n_found"]) == (2, 320, 1)
    printed = cli("bench", "g.hhg").out
    assert "among 3 pictures" in printed
    assert "gave 1 sighting." in printed
    assert len(names()) == 2


def test_the_demo_ends_by_finding_its_picture(cli, made, quick_demo):
    result = json.loads(cli("demo", "--json").out)
    files, seen = result["files"], result["recognition"]
    (sighting,) = halfhash.Gallery.load(files["gallery"]).find(files["frame"])
    assert (sighting.name, sighting.inliers) == (seen["name"], seen["inliers"])
    assert seen["corner_error"] < 3
    assert Path(files["found"]).read_bytes().startswith(b"\x89PNG")


@pytest.mark.slow
def test_bench_counts_each_stage_of_a_frame_on_a_target(cli, monkeypatch):
    # QEMU logs all that it runs, which takes minutes for the harness's own frame.
    monkeypatch.setattr("halfhash.export._cross.frame.textured_frame", lambda: picture(0, 120, 90))
    halfhash.Gallery(n_keypoints=100).save("g.hhg")
    printed = cli("bench", "g.hhg", "--target", "cortex-m4", "--json", "--plot", "bars.svg").out
    Path("board.json").write_text(printed)
    (report,) = halfhash.evaluation.read_device_reports("board.json")
    assert (report.gallery.n_pictures, report.gallery.n_sightings) == (1, 1)
    stages = report.kernels[0].stages
    assert list(stages) == ["extract", "search", "vote", "verify"]
    assert min(stages.values()) > 1000
    assert stages["extract"] > 120 * 90
    assert "Verify" in Path("bars.svg").read_text()
    assert "120 x 90 frame to its sightings among 1 picture," in cli("bench", "board.json").out
