"""A command that fails or is interrupted leaves its folder unchanged."""

import errno
import os
import shutil
import sys
from contextlib import contextmanager
from pathlib import Path

import cv2
import numpy as np
import pytest

import halfhash
from tests.cli.folders import contents
from tests.cli.reports import report
from tests.support import run
from tests.support.models import half_model
from tests.support.scenes import texture, write_sequence

resource = pytest.importorskip("resource")

TRAIN = "train X.npy -m lsh -b 12 -o out.hhm"
BUILD = "build model.hhm --target cortex-m0 -o out"
COMMANDS = [
    TRAIN,
    f"{TRAIN} --codes out.hex",
    *(f"encode model.hhm X.npy -o out.{form}" for form in ("npy", "bvecs", "hex")),
    *(
        f"export model.hhm --to {form} -o out"
        for form in ("header", "blob", "c", "android", "swiftpm", "arduino")
    ),
    BUILD,
    "demo -o out/demo",
    *(f"match model.hhm X.npy X.npy -o out.{form}" for form in ("csv", "npy", "npz")),
    "extract a.png -o out.h5",
    "extract a.png -o out.npz --plot out.jpg",
    "gallery a.png -o out.hhg --replace",
    "match sift-64 a.png a.png -o out.csv --plot out.jpg",
    "evaluate model.hhm --database X.npy --queries X.npy --plot out.png",
    "bench phone.json --plot out.pdf",
]


def slow_if_it_compiles(commands):
    return [pytest.param(c, marks=pytest.mark.slow) if c == BUILD else c for c in commands]


@contextmanager
def files_of_at_most(size):
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


@contextmanager
def stopped_at(n_files, error):
    """Fail once the last byte of file number `n_files` has been written."""
    left = iter(range(n_files - 1))

    def fsync(_):
        if next(left, None) is None:
            raise error

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(os, "fsync", fsync)
        yield


@pytest.fixture
def inputs(cli, given, quick_demo, monkeypatch):
    cv2.imwrite("a.png", texture())
    Path("phone.json").write_text(report())
    # A plot of real times would have another size on each run.
    monkeypatch.setattr(
        "halfhash.evaluation._plots.quality.best_batch_times",
        lambda models, _: {each.fingerprint: each.n_bits for each in models},
    )


@pytest.mark.parametrize("command", slow_if_it_compiles(COMMANDS))
def test_ctrl_c_or_a_full_disk_changes_nothing(cli, inputs, command):
    words, first = command.split(), contents()
    with stopped_at(1, KeyboardInterrupt()):
        cli(*words, status=130)
    assert contents() == first

    cli(*words)
    sizes = {path: len(data) for path, data in contents().items() if data and path not in first}
    if Path("out/.halfhash-files").exists():
        half_model(24, 64).save("model.hhm")  # whose files are longer
    else:
        for path in sizes:
            path.write_text("old")
    before = contents()
    with stopped_at(len(sizes), OSError(errno.ENOSPC, "No space")):
        assert cli(*words, status=1).err.startswith("Error: out")
    assert contents() == before
    if command != BUILD:  # whose compiler would meet the limit first
        with files_of_at_most(max(sizes.values()) - 20):
            assert "File too large" in cli(*words, status=1).err
        assert contents() == before


@pytest.mark.parametrize("link", [None, os.symlink, os.link])
@pytest.mark.parametrize(
    ("command", "source"),
    [
        ("train set.npz:X -o {}", "set.npz"),
        ("train X.npy -l y.npy -o new.hhm --codes {}", "y.npy"),
        ("encode model.hhm set.npz:X -o {}", "set.npz"),
        ("encode model.hhm X.npy -o {}", "model.hhm"),
        ("export model.hhm --to blob -o {}", "model.hhm"),
        ("match model.hhm X.npy set.npz:X -o {}", "set.npz"),
        ("match sift-64 a.png a.png --plot {}", "a.png"),
        ("evaluate sift-64 --sequences views --plot {}", "views/img2.png"),
        ("bench phone.json --plot {}", "phone.json"),
    ],
)
def test_an_input_is_refused_as_an_output(cli, given, inputs, command, source, link):
    np.savez("set.npz", X=given.X, y=given.y)
    write_sequence(Path("views"))
    output = f"link{Path(source).suffix}" if link else source
    if link:
        link(source, output)
    before = contents()
    assert "also an input" in cli(*command.format(output).split(), status=1).err
    assert contents() == before


@pytest.mark.parametrize("command", [c for c in COMMANDS if not c.startswith("demo")])
def test_a_bad_path_is_found_before_an_input_is_used(cli, given, command):
    Path("X.npy").write_text("not an array")
    assert "y.npy" in cli(*command.replace(" out", " y.npy/out").split(), status=1).err


@pytest.mark.parametrize("command", slow_if_it_compiles([BUILD, "export model.hhm --to c -o out"]))
def test_an_edited_file_is_not_replaced(cli, given, command):
    cli(*command.split())
    next(Path("out").rglob("*.c")).write_text("mine")
    before = contents()
    assert "edited since" in cli(*command.split(), status=1).err
    assert contents() == before


def test_a_build_does_not_replace_its_model(cli, given):
    shutil.copy("model.hhm", "halfhash_blob.bin")
    words = "build", "halfhash_blob.bin", "--target", "cortex-m0", "-o", "."
    assert "also an input" in cli(*words, status=1).err


def test_a_loop_of_links_is_refused(cli, given):
    Path("loop.npy").symlink_to("loop.npy")
    assert "loop of links" in cli("encode", "model.hhm", "X.npy", "-o", "loop.npy", status=1).err


def test_stdout_keeps_what_the_shell_appends_to(cli, given):
    Path("log").write_bytes(b"old")
    command = sys.executable, "-m", "halfhash", "export", "model.hhm", "--to", "blob"
    run("sh", "-c", '"$@" -o /dev/stdout >> log', "sh", *command)
    content = Path("log").read_bytes()
    assert content[:3] == b"old"
    assert halfhash.Model.from_bytes(content[3:]).fingerprint == given.model.fingerprint


def test_ctrl_c_among_the_renames_lets_them_finish(cli, given, monkeypatch):
    replace = Path.replace

    def interrupted(source, target):
        monkeypatch.setattr(Path, "replace", replace)
        replace(source, target)
        raise KeyboardInterrupt

    monkeypatch.setattr(Path, "replace", interrupted)
    cli(*TRAIN.split(), "--codes", "out.bvecs", status=130)
    expected = halfhash.load("out.hhm").encode(given.X)
    np.testing.assert_array_equal(halfhash.data.read("out.bvecs"), expected)
