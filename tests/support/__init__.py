"""Find the programs and data that tests need. A missing one skips the test, or fails it in CI."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
SHARED = Path(os.environ.get("HALFHASH_SHARED", ROOT.parent / "shared"))


def missing(reason):
    if os.environ.get("CI"):
        pytest.fail(reason)
    pytest.skip(reason)


def program(name):
    """The path of an installed program."""
    return shutil.which(name) or missing(f"{name} is not installed")


def shared(relative):
    """A path under the folder that HALFHASH_SHARED names, such as "data/siftsmall"."""
    path = SHARED / relative
    return path if path.exists() else missing(f"{path} is absent: see HALFHASH_SHARED")


def run(*command, **options):
    """Run a command that must succeed, and return what it printed."""
    result = subprocess.run([str(word) for word in command], capture_output=True, **options)
    assert result.returncode == 0, (result.stdout + result.stderr).decode(errors="replace")[-4000:]
    return result.stdout
