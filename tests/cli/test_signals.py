"""The CLI cleans up after a signal. Library calls leave the program's handlers alone."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import halfhash
from tests.cli.folders import contents

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="Windows has no SIGHUP.")

ENCODE = "encode model.hhm X.npy -o out.npy"


def run_with_signal(command, name, handler):
    """Run a command that receives the signal just before its first output is complete."""
    script = (
        f"import os, signal; signal.signal(signal.{name}, signal.{handler}); "
        f"os.fsync = lambda _: signal.raise_signal(signal.{name}); "
        "from halfhash.cli import main; main()"
    )
    return subprocess.run([sys.executable, "-c", script, *command.split()], capture_output=True)


def handlers():
    return {number: signal.getsignal(number) for number in signal.valid_signals()}


@pytest.fixture
def default_handlers():
    """Only a default handler would be replaced, and the test runner may have set its own."""
    old = {n: signal.signal(n, signal.SIG_DFL) for n in (signal.SIGTERM, signal.SIGHUP)}
    yield handlers()
    for number, handler in old.items():
        signal.signal(number, handler)


@pytest.mark.parametrize(
    ("command", "name"),
    [
        ("train X.npy -m lsh -b 12 -o out.hhm --codes out.npy", "SIGTERM"),
        (ENCODE, "SIGHUP"),
        (ENCODE, "SIGINT"),
        ("export model.hhm --to android -o out", "SIGTERM"),
    ],
)
def test_a_signal_ends_the_command_and_changes_nothing(cli, given, command, name):
    Path("out.npy").write_text("old")
    before = contents()
    ended = run_with_signal(command, name, "default_int_handler" if name == "SIGINT" else "SIG_DFL")
    assert ended.returncode == (130 if name == "SIGINT" else -getattr(signal, name)), ended.stderr
    assert contents() == before


def test_a_command_under_nohup_survives_sighup(cli, given):
    ended = run_with_signal(ENCODE, "SIGHUP", "SIG_IGN")
    assert ended.returncode == 0, ended.stderr
    np.testing.assert_array_equal(np.load("out.npy"), given.model.encode(given.X))


def test_a_command_restores_the_handlers(cli, given, default_handlers):
    cli(*ENCODE.split())
    assert handlers() == default_handlers


@pytest.mark.parametrize(
    "call",
    [
        pytest.param(lambda model, path: model.save(path), id="save"),
        pytest.param(
            lambda model, path: halfhash.data.write_codes(model, [0] * 24, path), id="codes"
        ),
        pytest.param(lambda model, path: halfhash.export.write(model, path, to="c"), id="export"),
        pytest.param(
            lambda model, path: halfhash.export.build(model, path, target="cortex-m0"),
            id="build",
            marks=pytest.mark.slow,
        ),
    ],
)
def test_a_library_call_installs_no_handler(given, tmp_path, monkeypatch, default_handlers, call):
    while_writing = []
    monkeypatch.setattr(os, "fsync", lambda _: while_writing.append(handlers()))
    call(given.model, tmp_path / "out")
    assert while_writing[-1] == handlers() == default_handlers
