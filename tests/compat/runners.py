"""Run each program in the current folder, as its user would, and return what it printed."""

import contextlib
import io
import json
import runpy
import shlex
import shutil
from pathlib import Path
from unittest import mock

import numpy as np

import halfhash
from tests.compat.values import public_values
from tests.support import ROOT, program, run

PROGRAMS = Path(__file__).with_name("programs")
# The keys of --json whose values depend on the CPU or the clock. Only their presence is recorded.
MACHINE_KEYS = {"kernel", "training_seconds"}


def python_program():
    with contextlib.redirect_stdout(io.StringIO()) as output:
        runpy.run_path(str(PROGRAMS / "library.py"), run_name="__main__")
    return output.getvalue().splitlines()


def c_runtime_program():
    """Built in a copy of `encoder_c` with `cc -Iinclude src/*.c`, and no other flag."""
    for folder in ("include", "src"):
        shutil.copytree(ROOT / "encoder_c" / folder, folder)
    halfhash.load("sift-128").save("sift.hhm")
    sources = sorted(Path("src").glob("*.c"))
    run(program("cc"), "-Iinclude", *sources, PROGRAMS / "runtime.c", "-o", "runtime")
    return run("./runtime", "sift.hhm").decode().splitlines()


def c_exported_program():
    halfhash.export.write(halfhash.load("sift-128"), "sift", to="c", name="sift")
    halfhash.export.write(halfhash.load("sift-64"), "tiny.h", to="header", name="tiny")
    run(program("cc"), "-I.", "-Isift", "sift/sift.c", PROGRAMS / "exported.c", "-o", "exported")
    return run("./exported").decode().splitlines()


def commands():
    """For each line of commands.txt: its exit status, its JSON, and the files that it wrote."""
    rows = np.arange(24 * 128).reshape(24, 128) ** 3 % 251
    np.save("a.npy", rows.astype(np.uint8))
    np.save("b.npy", (rows + np.arange(24 * 128).reshape(24, 128) ** 2 % 61)[::-1] // 2)
    np.save("labels.npy", np.arange(24) % 4)
    lines = (PROGRAMS / "commands.txt").read_text().splitlines()
    return {line: _command(line) for line in lines if line.startswith("halfhash")}


def _command(line):
    words, before = shlex.split(line, comments=True), set(Path().iterdir())
    output = io.TextIOWrapper(io.BytesIO(), "utf-8", write_through=True)
    with mock.patch("sys.argv", words), contextlib.redirect_stdout(output):
        try:
            runpy.run_module("halfhash", run_name="__main__")
        except SystemExit as end:
            result = {"status": end.code}
    if "--json" in words:
        result["json"] = public_values(json.loads(output.buffer.getvalue(), object_hook=_mask))
    written = sorted(set(Path().iterdir()) - before)
    return result | {"files": {path.name: _contents(path) for path in written}}


def _mask(fields):
    return {key: "any" if key in MACHINE_KEYS else value for key, value in fields.items()}


def _contents(path):
    """Data must stay the same. Generated source and newly trained models need only exist."""
    if path.suffix in (".hex", ".csv"):
        return path.read_text().splitlines()
    if path.suffix == ".npy":
        return np.load(path).tolist()
    return path.read_bytes().hex() if path.suffix in (".bin", ".bvecs") else "any"


RUNNERS = {f.__name__: f for f in (python_program, c_runtime_program, c_exported_program, commands)}
