"""Each way of installing gives a working copy that needs nothing from the checkout.

To stay quick and offline, these tests use the build tools and dependencies of this environment.
"""

import json
import os
import shutil
import sys
import sysconfig

import numpy as np
import pytest

import halfhash
from halfhash.data import load_sample
from tests.support import ROOT, program, run

pytestmark = pytest.mark.slow

NOT_SOURCE = (".git", ".venv", "build", "dist", "*.egg-info", "__pycache__", "*.so", ".*_cache")
NOT_CORE = {"cv2", "faiss", "h5py", "matplotlib", "skimage", "ziglang"}
COMMANDS = [
    "train rows.npy --bits 16 --param n_triplets=200 -o own.hhm",
    "export sift-64 --to c -o sift",
]
# Runs the installed script, then lists every module that it loaded.
DRIVER = """
import json, runpy, sys
del sys.argv[0]
try:
    runpy.run_path(sys.argv[0], run_name="__main__")
finally:
    with open("modules.json", "w") as file:
        json.dump({n: getattr(m, "__file__", None) for n, m in list(sys.modules.items())}, file)
"""


@pytest.fixture
def source(tmp_path, monkeypatch):
    """A copy of the working tree, so that no build writes into the checkout."""
    monkeypatch.setenv("CFLAGS", "-g0")
    for name in [name for name in os.environ if name.startswith("GIT_")]:
        monkeypatch.delenv(name)
    return shutil.copytree(ROOT, tmp_path / "source", ignore=shutil.ignore_patterns(*NOT_SOURCE))


def install_and_use(requirement, source, tmp_path):
    """Train and export, which between them need every extension and kind of package data."""
    site, home = tmp_path / "site", tmp_path / "home"
    offline = "--no-index", "--no-deps", "--no-build-isolation", "--no-cache-dir"
    run(sys.executable, "-m", "pip", "install", *offline, "--target", site, requirement)
    shutil.rmtree(source)
    home.mkdir()

    # -S skips .pth files, through which an editable install would supply what the copy lacks.
    paths = [str(site), sysconfig.get_path("platlib"), sysconfig.get_path("purelib")]
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join(paths)}
    script = site / "bin" / "halfhash"
    np.save(home / "rows.npy", load_sample().descriptors[:300])
    for command in COMMANDS:
        run(sys.executable, "-S", "-c", DRIVER, script, *command.split(), cwd=home, env=environment)
        modules = json.loads((home / "modules.json").read_text())
        ours = [f for name, f in modules.items() if name.partition(".")[0] == "halfhash" and f]
        assert ours
        assert [file for file in ours if not file.startswith(str(site))] == []
        assert NOT_CORE.isdisjoint(modules)
    assert halfhash.load(home / "own.hhm").n_bits == 16
    assert f"{halfhash.load('sift-64').fingerprint:x}" in (home / "sift/sift.h").read_text().lower()
    assert (site / "halfhash/data/sample/sift_tracks.npz").is_file()
    assert (site / "halfhash/encoder_c/include/halfhash.h").is_file()
    assert (site / "halfhash/py.typed").is_file()


def test_a_wheel_built_from_the_sdist_trains_and_exports(source, tmp_path):
    # With neither --sdist nor --wheel, the wheel is built from the unpacked sdist.
    run(sys.executable, "-m", "build", "--no-isolation", "--outdir", tmp_path / "dist", source)
    (wheel,) = (tmp_path / "dist").glob("*.whl")
    install_and_use(wheel, source, tmp_path)


def test_an_install_from_a_git_url_trains_and_exports(source, tmp_path):
    settings = "user.name=test", "user.email=test@example.invalid", "commit.gpgsign=false"
    git = program("git"), "-C", source, *(word for item in settings for word in ("-c", item))
    run(*git, "init")
    run(*git, "add", ".")
    run(*git, "commit", "--message", "Copy the working tree")
    install_and_use(f"git+{source.as_uri()}", source, tmp_path)
