"""Run the snippets of the README and of the first guides, unchanged and in order."""

import ctypes
import re
from pathlib import Path

import numpy as np
import PIL.Image
import pytest

import halfhash
from halfhash.data import load_sample
from tests.export.packages import snippet
from tests.support import ROOT, images, oracle, program, run

README = ROOT / "README.md"
KEYPOINTS, SEARCH = ROOT / "docs/guides/keypoints.md", ROOT / "docs/guides/search.md"
SHELL = re.findall(r"^```sh\n(.*?)^```", README.read_text(), re.MULTILINE | re.DOTALL)


def save_turned_pair(first, second):
    scene = images.clouds(240, 320)
    Path(first).parent.mkdir(exist_ok=True)
    PIL.Image.fromarray(scene).save(first)
    PIL.Image.fromarray(np.rot90(scene)).save(second)


def test_no_snippet_goes_untested():
    assert re.findall(r"^```(\w+)", README.read_text(), re.MULTILINE) == ["sh", "python", "sh"]


def test_the_first_route_finds_a_picture_and_exports_the_gallery():
    save_turned_pair("pictures/clouds.jpg", "street.jpg")
    assert "street.jpg: 1 picture found\n  clouds:" in run("sh", "-ec", SHELL[0]).decode()
    assert Path("found.png").exists()
    assert "posters_gallery_find(" in Path("posters/README.md").read_text()


def test_the_second_route_finds_each_vector_itself():
    np.save("embeddings.npy", np.random.default_rng(0).standard_normal((100, 48), np.float32))
    names = {}
    exec(snippet(README, "python"), names)
    assert names["ids"][:, 0].tolist() == [0, 1, 2, 3, 4]
    assert len(halfhash.Index.load("notes.hhi")) == 100


@pytest.mark.slow
def test_the_third_route_times_and_builds_a_gallery():
    gallery = halfhash.Gallery()
    gallery.add("clouds", images.clouds(240, 320))
    gallery.save("posters.hhg")
    assert "Verify" in run("sh", "-ec", SHELL[1]).decode()
    assert b"halfhash_gallery_find" in Path("out/libhalfhash.a").read_bytes()


def test_the_keypoints_guide_matches_two_photos():
    save_turned_pair("a.jpg", "b.jpg")
    names = {}
    exec(snippet(KEYPOINTS, "python"), names)
    x, y = names["points_a"].T
    errors = np.linalg.norm(names["points_b"] - np.column_stack([y, 319 - x]), axis=1)
    assert (errors < 3).sum() > max(100, 0.9 * len(errors))
    np.testing.assert_allclose(names["homography"][:2], [[0, 1, 0], [-1, 0, 319]], atol=0.5)


def test_the_make_targets_exist():
    targets = re.findall(r"^    make (\w+)", README.read_text(), re.MULTILINE)
    assert targets == ["demo", "test"]
    run(program("make"), "--dry-run", *targets, cwd=ROOT)


def test_the_search_guide_gives_the_same_bits_in_c_and_python():
    sample = load_sample()
    rows = sample.descriptors[:300, :40].copy()  # Training time grows with the pairs of features.
    np.save("features.npy", rows)
    np.save("labels.npy", sample.tracks[:300])
    run("sh", "-ec", snippet(SEARCH, "sh"))
    codes = oracle.encode(halfhash.load("sift.hhm")._spec, rows)
    from_first = np.bitwise_count(codes ^ codes[0]).sum(axis=1)

    Path("use.c").write_text(snippet(SEARCH, "c"))
    flags = "-std=c99", "-Wall", "-Wextra", "-Werror", "-shared", "-fPIC"
    run(program("cc"), *flags, "use.c", "-o", "use.so")
    compare = ctypes.CDLL(str(Path("use.so").resolve())).compare
    assert [compare(row.tobytes(), codes[0].tobytes()) for row in rows] == from_first.tolist()

    names = {}
    exec(snippet(SEARCH, "python"), names)
    np.testing.assert_array_equal(names["codes"], codes)
    np.testing.assert_array_equal(names["distances"][0], np.sort(from_first)[:2])
