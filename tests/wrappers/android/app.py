"""The modules of the tests' app, and how to run its classes."""

import subprocess
from pathlib import Path

import halfhash
from tests.support import ROOT, missing, program
from tests.support.models import half_model

HERE, GOLDEN = Path(__file__).parent, ROOT / "tests/golden"
# What each holds, and its Java package. Two share each of the first two packages.
MODULES = {
    "sift_256": (halfhash.load("sift-256"), "org.my_app.v_1"),
    "posters": (halfhash.Gallery.load(GOLDEN / "pictures.hhg"), "org.my_app.v_1"),
    "object": (half_model(128, 9, seed=1), None),
    "model": (halfhash.load(GOLDEN / "pixels.hhm"), None),
    "index": (halfhash.Index.load(GOLDEN / "model.hhi"), "in.co.fun"),
    "codes": (halfhash.Index.load(GOLDEN / "codes.hhi"), "codes"),
}


def tool(relative):
    """A file that .ci/android-tools has put in build/."""
    path = ROOT / "build" / relative
    return path if path.exists() else missing(f"{path} is absent: run .ci/android-tools")


def java(app, *arguments, classes="classes", libraries=".", launcher=None):
    """The lines that a class printed. -Xcheck:jni adds its complaints to them."""
    flags = "-Xcheck:jni", "-XX:+UseSerialGC", f"-Djava.library.path={libraries}", "-cp", classes
    command = [*(launcher or [program("java")]), *flags, *arguments]
    result = subprocess.run(command, cwd=app, capture_output=True, text=True, timeout=300)
    assert (result.returncode, result.stderr) == (0, ""), result.stdout[-2000:] + result.stderr
    return result.stdout.splitlines()
