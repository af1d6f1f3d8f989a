"""Use each dependency once, through the command line. `make test-lowest` runs this script.

It needs no test tool, so that its environment holds just what a user's does.
"""

import contextlib
import io
import sys
import tempfile
from pathlib import Path

import h5py
import numpy as np
import pillow_heif
from PIL import Image

import halfhash
from halfhash.cli import main
from halfhash.data import load_sample


def run(command):
    sys.argv = ["halfhash", *command.split()]
    printed = io.StringIO()
    try:
        with contextlib.redirect_stdout(printed):
            status = main()
    except SystemExit as stop:
        status = stop.code
    assert not status, f"halfhash {command} failed.\n{printed.getvalue()}"


def check_files_give_the_same_codes(rows):
    with h5py.File("rows.h5", "w") as file:
        file["rows"] = rows
    names = [f"größe_{column}" for column in range(rows.shape[1])]
    np.savetxt("rows.csv", rows, "%d", ";", header=";".join(names), comments="", encoding="cp1252")
    for file in ("rows.h5", "rows.csv"):
        run(f"encode sift-64 {file} -o {file}.npy")
        assert np.array_equal(np.load(f"{file}.npy"), halfhash.load("sift-64").encode(rows)), file


def check_methods_train(rows):
    np.save("rows.npy", rows)
    for method in ("bsh", "itq", "sh"):
        run(f"train rows.npy --method {method} --bits 8 -o {method}.hhm")
        assert halfhash.load(f"{method}.hhm").n_bits == 8


def check_photos_match():
    noise = np.random.default_rng(0).integers(0, 256, (40, 50, 3), np.uint8)
    photo = Image.fromarray(noise).resize((400, 320), Image.Resampling.BICUBIC)
    photo.save("a.png")
    pillow_heif.from_pillow(photo).save("b.heic", quality=95)
    for model in ("sift-256", "pixels-256"):
        run(f"match {model} a.png b.heic --plot {model}.png -o {model}.csv")
        assert len(Path(f"{model}.csv").read_text().splitlines()) > 20
        Image.open(f"{model}.png").verify()


def check_packages_export():
    for form in ("c", "android", "arduino"):
        run(f"export sift-64 --to {form} --name sift -o {form}")
        assert list(Path(form).rglob("sift.c"))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        sample = load_sample().descriptors[:300]
        run("--help")
        check_files_give_the_same_codes(sample)
        check_methods_train(sample)
        check_photos_match()
        check_packages_export()
