"""Run the README's snippets unchanged and in order."""

import ctypes
import re
from pathlib import Path

import numpy as np
import PIL.Image

import halfhash
from halfhash.data import load_sample
from tests.export.packages import snippet
from tests.support import ROOT, images, oracle, program, run

README = ROOT / "README.md"
SHELL = re.findall(r"^```sh\n(.*?)^```", README.read_text(), re.MULTILINE | re.DOTALL)


def test_no_snippet_goes_untested():
    assert re.findall(r"^```(\w+)", README.read_text(), re.MULTILINE) == ["sh", "sh", "c", "python"]


def test_the_snippets_match_two_photos_and_export_the_code():
    scene = images.clouds(240, 320)
    PIL.Image.fromarray(scene).save("a.jpg")
    PIL.Image.fromarray(np.rot90(scene)).save("b.jpg")
    run("sh", "-ec", SHELL[0])
    with PIL.Image.open("matches.png") as picture:
        assert picture.width > 320
    assert "pixels_extract(" in Path("pixels/pixels.h").read_text()

    names = {}
    exec(snippet(ROOT / "docs/guides/keypoints.md", "python"), names)
    x, y = names["points_a"].T
    errors = np.linalg.norm(names["points_b"] - np.column_stack([y, 319 - x]), axis=1)
    assert (errors < 3).sum() > max(100, 0.9 * len(errors))


def test_the_make_targets_exist():
    targets = re.findall(r"^    make (\w+)", README.read_text(), re.MULTILINE)
    assert targets == ["demo", "test"]
    run(program("make"), "--dry-run", *targets, cwd=ROOT)


def test_the_snippets_train_export_and_give_the_same_bits_in_c_and_python():
    sample = load_sample()
    rows = sample.descriptors[:300, :40].copy()  # Training time grows with the pairs of features.
    np.save("features.npy", rows)
    np.save("labels.npy", sample.tracks[:300])
    run("sh", "-ec", SHELL[1])
    codes = oracle.encode(halfhash.load("sift.hhm")._spec, rows)
    from_first = np.bitwise_count(codes ^ codes[0]).sum(axis=1)

    Path("use.c").write_text(snippet(README, "c"))
    flags = "-std=c99", "-Wall", "-Wextra", "-Werror", "-shared", "-fPIC"
    run(program("cc"), *flags, "use.c", "-o", "use.so")
    compare = ctypes.CDLL(str(Path("use.so").resolve())).compare
    assert [compare(row.tobytes(), codes[0].tobytes()) for row in rows] == from_first.tolist()

    names = {}
    exec(snippet(README, "python"), names)
    np.testing.assert_array_equal(names["codes"], codes)
    np.testing.assert_array_equal(names["distances"][0], np.sort(from_first)[:2])
