"""The C that only the Python extensions use. The runtime's own is in encoder_c/test_builds.py."""

import sys

import pytest

from tests.encoder_c.machines import STRICT
from tests.support import ROOT, program, run

SOURCES = [*sorted(ROOT.glob("trainer/_selection/native/*.c")), ROOT / "bindings/_native/glue.c"]


@pytest.mark.slow
@pytest.mark.parametrize("compiler", ["gcc", "clang", "aarch64"])
def test_it_compiles_with_no_warning(compiler, tmp_path):
    zig = sys.executable, "-m", "ziglang", "cc", "-target", "aarch64-linux-musl"
    command = zig if compiler == "aarch64" else [program(compiler)]
    for source in SOURCES:
        run(*command, "-std=gnu11", "-O1", *STRICT, "-c", source, "-o", tmp_path / "out.o")
