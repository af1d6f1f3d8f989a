"""Behaviour common to every command: errors, warnings, progress bars and a quick start."""

import sys
import warnings
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

import halfhash
from halfhash._progress import shown_by, task
from halfhash.cli._output.console import progress_bars
from halfhash.trainer import Hasher
from tests.support import run


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("train absent.npy -o old.hhm", "absent.npy: No such file"),
        ("train set.npz -o old.hhm", "set.npz:X"),
        ("train X.npy -l short.npy -o old.hhm", "X.npy and short.npy"),
        ("train X.npy -m magic -o old.hhm", "rhalf-jsd"),
        ("train X.npy -b 5000 -o old.hhm", "4,096"),
        ("train X.npy -p n_clusters -o old.hhm", "K=V"),
        ("train X.npy -p colour=red -o old.hhm", "colour"),
        ("train X.npy -p n_clusters=many -o old.hhm", "n_clusters"),
        ("train X.npy -p n_bits=8 -o old.hhm", "--bits 8"),
        ("train nan.npy -o old.hhm", "Row 7"),
        ("train X.npy -o X.npy", "also an input"),
        ("train X.npy -l set.npz:y -o ./set.npz", "also an input"),
        ("inspect X.npy", "X.npy"),
        ("inspect absent.hhm", "absent.hhm"),
        ("encode X.npy model.hhm -o old.npy", "X.npy"),
        ("encode model.hhm nan.npy -o old.npy", "nan.npy: Row 7"),
        ("encode model.hhm narrow.npy -o old.npy", "24"),
        ("encode model.hhm X.npy -o X.npy", "also an input"),
        ("encode model.hhm X.npy -o codes.csv", ".npy"),
        ("encode model.hhm X.npy -o .", "folder"),
        ("export model.hhm --to blob -o model.hhm", "also an input"),
        ("export model.hhm --to rust -o old.h", "header, blob"),
        ("export model.hhm --to header --bits 13 -o old.h", "12"),
        ("export model.hhm --to header --name a*/b -o old.h", "a*/b"),
        ("bench model.hhm --data narrow.npy", "narrow.npy"),
        ("encode model.hhm X.npy -o /dev/stdout --json", "mixed on stdout"),
        ("train X.npy -o /dev/stdout --codes /dev/stdout", "mixed on stdout"),
        ("match model.hhm X.npy X.npy -o /dev/stdout --json", "mixed on stdout"),
        ("demo -o X.npy", "is a file"),
    ],
)
def test_a_mistake_is_a_short_message_and_no_file_changes(cli, given, command, expected):
    np.savez("set.npz", X=given.X, y=given.y)
    np.save("short.npy", given.y[:-1])
    np.save("narrow.npy", given.X[:, 1:])
    np.save("nan.npy", np.where(np.arange(300)[:, None] == 7, np.nan, given.X))
    for name in ("old.hhm", "old.npy", "old.h"):
        Path(name).write_text("kept")
    before = {path: path.read_bytes() for path in Path().iterdir()}

    result = cli(*command.split(), status=1)
    assert result.err.startswith("Error: ")
    assert expected in result.err
    assert len(result.err.splitlines()) <= 3
    assert result.out == ""
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_wrong_usage_exits_with_2(cli):
    assert "--output" in cli("train", "X.npy", status=2).err


def test_a_bad_output_is_found_before_training(cli, given, monkeypatch):
    monkeypatch.setattr(Hasher, "fit", lambda *_, **__: pytest.fail("It trained."))
    assert "does not exist" in cli("train", "X.npy", "-o", "absent/new.hhm", status=1).err


@pytest.mark.filterwarnings("default")
def test_a_warning_is_one_line(cli, given, monkeypatch):
    def fit(*_):
        warnings.warn("Some bits\n  are stuck.", stacklevel=1)
        return SimpleNamespace(model_=given.model)

    monkeypatch.setattr(Hasher, "fit", fit)
    assert cli("train", "X.npy", "-o", "new.hhm").err == "Warning: Some bits are stuck.\n"


def test_names_are_shown_as_text(cli, given):
    name = "[bold]:smile:[red].npy"
    assert name in cli("encode", "model.hhm", "X.npy", "-o", name).out
    assert "[/red]\\x1b[2J.npy" in cli("train", "[/red]\x1b[2J.npy", "-o", "m.hhm", status=1).err


@pytest.mark.parametrize("is_terminal", [True, False])
def test_bars_are_drawn_on_stderr_for_a_terminal_alone(capsys, monkeypatch, is_terminal):
    for name in ("FORCE_COLOR", "TTY_COMPATIBLE", "TTY_INTERACTIVE"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(sys.stderr, "isatty", lambda: is_terminal)
    with shown_by(progress_bars()):
        for description in ("First [/red]", "Second"):
            with task(description, 2), task("Inner", 1) as advance:
                advance(1)
    out, err = capsys.readouterr()
    assert out == ""
    assert [text in err for text in ("First [/red]", "Second", "Inner")] == [is_terminal] * 3


def test_the_help_cuts_no_command_short(cli, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    assert "..." not in cli("--help").out.partition("Commands:")[2]


def test_the_version_is_printed(cli):
    assert cli("--version").out == f"halfhash {halfhash.__version__}\n"


@pytest.mark.parametrize(
    "command", ["--help", "encode model.hhm X.npy -o codes.npy", "index model.hhm X.npy -o a.hhi"]
)
def test_quick_commands_import_nothing_heavy(given, tmp_path, command):
    listing = "import atexit, sys; atexit.register(lambda: print(*sys.modules))"
    script = f"{listing}; from halfhash.cli import main; main()"
    modules = set(run(sys.executable, "-c", script, *command.split(), cwd=tmp_path).split())
    assert b"numpy" in modules
    assert modules.isdisjoint({b"sklearn", b"scipy", b"jinja2", b"rich"})
