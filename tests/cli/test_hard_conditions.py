"""Closed streams, too little memory and odd file names give a result or one line."""

import os
import subprocess
import sys

import numpy as np
import PIL.Image
import pytest

from halfhash._photos import read_photo


@pytest.mark.parametrize("closing", [">&-", "2>&-", ">&- 2>&-"])
def test_a_command_works_with_its_streams_closed(given, tmp_path, closing):
    command = f'"$0" -m halfhash encode model.hhm X.npy -o codes.npy {closing}'
    subprocess.run(["sh", "-c", command, sys.executable], cwd=tmp_path, check=True)
    np.testing.assert_array_equal(np.load(tmp_path / "codes.npy"), given.model.encode(given.X))


def test_sequences_that_do_not_fit_in_memory_are_refused(cli, tmp_path, monkeypatch):
    folder = tmp_path / "sequences/wall"
    folder.mkdir(parents=True)
    for name in ("img1.png", "img2.png"):
        PIL.Image.new("L", (400, 300)).save(folder / name)
    np.savetxt(folder / "H1to2p", np.eye(3))
    monkeypatch.setattr("halfhash._memory.free_bytes", lambda: 10**7)
    error = cli("evaluate", "sift-64", "--sequences", "sequences", status=1).err
    assert "400 x 300" in error
    assert error.count("\n") == 1


def test_a_plot_takes_names_that_are_not_utf8(cli, given, tmp_path):
    model, photo, plot = (os.fsdecode(b"caf\xe9" + end) for end in (b".hhm", b".jpg", b".png"))
    given.model.save(tmp_path / model)
    cli("evaluate", model, "--database", "X.npy", "--queries", "X.npy", "--plot", plot)
    assert read_photo(tmp_path / plot).std() > 0
    noise = np.random.default_rng(0).integers(0, 256, (30, 40), np.uint8)
    PIL.Image.fromarray(noise).resize((200, 150)).save(tmp_path / photo)
    cli("match", "pixels-128", photo, photo, "--plot", plot)
    assert read_photo(tmp_path / plot).shape[1] >= 400


@pytest.mark.parametrize("method", ["sh", "lsh", "itq"])
def test_a_model_just_past_the_size_limit_is_refused_before_training(cli, monkeypatch, method):
    np.save("wide.npy", np.random.default_rng(0).random((4, 65_535), np.float32))
    monkeypatch.setattr("halfhash.bindings._model.Model._from_spec", None)
    assert (
        "256 MB" in cli("train", "wide.npy", "-m", method, "-b", 1024, "-o", "m.hhm", status=1).err
    )
