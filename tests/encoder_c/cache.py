"""Keep compiled test programs in build/ from one run to the next."""

import functools
import hashlib
import importlib.metadata
import sys
import tempfile
from pathlib import Path

import pytest

from tests.support import ROOT, program, run

FOLDER = ROOT / "build/test-programs"
# Every file that a cached program may include.
_SOURCE_FOLDERS = ROOT / "encoder_c", Path(__file__).parent / "driver"


def compiler_command(name):
    return [sys.executable, "-m", "ziglang", "cc"] if name == "zig" else [program(name)]


@functools.cache
def _version(compiler):
    if compiler == "zig":
        return importlib.metadata.version("ziglang")
    return run(program(compiler), "--version")


@functools.cache
def _sources():
    paths = sorted(path for folder in _SOURCE_FOLDERS for path in folder.rglob("*.[ch]"))
    return hashlib.sha256(repr([(path, path.read_bytes()) for path in paths]).encode()).digest()


def compiled(name, compiler, *words, script=""):
    """The compiler's output, made again only if it, `words`, the linker script or a source changed.

    Each different command needs a `name` of its own, since a new output replaces the old.
    """
    if sys.platform == "win32":
        pytest.skip("the cache needs file locks")
    import fcntl

    key = repr([_version(compiler), _sources(), [str(word) for word in words], script])
    folder = FOLDER / name
    output = folder / hashlib.sha256(key.encode()).hexdigest()[:16]
    folder.mkdir(parents=True, exist_ok=True)
    with (FOLDER / f"{name}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not output.exists():
            for outdated in filter(Path.is_file, folder.iterdir()):
                outdated.unlink()
            # Built aside, so that an interrupted build leaves nothing to be found.
            with tempfile.TemporaryDirectory(dir=folder) as temporary:
                draft, script_file = Path(temporary, "out"), Path(temporary, "link.ld")
                script_file.write_text(script)
                linking = ["-T", script_file] if script else []
                run(*compiler_command(compiler), *words, *linking, "-o", draft)
                draft.rename(output)
    return output
