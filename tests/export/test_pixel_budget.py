"""A 320 x 240 frame gives Python's 300 keypoints within a small Cortex-M4's memory."""

import numpy as np
import pytest

import halfhash
from halfhash.export import TARGETS, build, cortex_m_script, find_compiler
from halfhash.export._cross.frame import textured_frame
from halfhash.export._cross.linking import compile_runtime
from tests.export.drivers import HERE
from tests.support import ROOT, program, run

HARNESS = ROOT / "encoder_c/harness"
TARGET = TARGETS["cortex-m4"]
RESULTS = np.dtype(
    [("stack", "<u4"), ("count", "<u4"), ("keypoints", "<f4", (300, 5)), ("codes", "u1", (300, 32))]
)


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("built")
    build(halfhash.load("pixels-256"), folder, target=TARGET.name)
    return folder


@pytest.mark.slow
@pytest.mark.parametrize("level", ["as built", "-Os"])
def test_a_frame_takes_200_kb_of_ram_24_kb_of_flash_and_2_kb_of_stack(built, tmp_path, level):
    compiler, firmware = find_compiler(TARGET, None, "hard"), tmp_path / "camera.elf"
    runtime = [built / "libhalfhash.a"]
    if level != "as built":
        runtime = compile_runtime(compiler, ["-DHALFHASH_HALF_ONLY", level], tmp_path)
    script = cortex_m_script(1 << 20, 1 << 20) + "RAM_END = RAM_ORIGIN + RAM_LENGTH;\n"
    (tmp_path / "board.ld").write_text(script)
    sources = HERE / "camera.c", HARNESS / "platform_cortex_m.c"
    objects = compiler.compile_all(sources, tmp_path, "-ffreestanding", "-I", built, "-I", HARNESS)
    flags = *compiler.no_libc, "-Wl,--gc-sections", "-T", tmp_path / "board.ld"
    compiler.run(*objects, *runtime, *flags, "-o", firmware)

    frame = textured_frame()
    frame.tofile(tmp_path / "frame.raw")
    emulator, *board = TARGET.emulator
    options = "-nographic", "-semihosting", "-kernel", firmware
    run(program(emulator), *board, *options, cwd=tmp_path, input=b"")
    (found,) = np.fromfile(tmp_path / "found.raw", RESULTS)
    expected = halfhash.extract(frame, n_keypoints=300)
    assert found["count"] == len(expected) == 300
    fields = expected.points, expected.sizes, expected.angles, expected.strengths
    np.testing.assert_array_equal(found["keypoints"], np.column_stack(fields))
    np.testing.assert_array_equal(found["codes"], expected.codes)

    code, data, zeros = map(int, run(program("size"), firmware).split()[6:9])
    flash, ram = code + data, data + zeros  # The linker script counts 2 KB of stack as zeros.
    print(f"{level}: {flash:,} bytes of flash, {ram:,} of RAM, {found['stack']:,} of stack")
    assert flash <= 24 << 10
    assert frame.size < ram <= 200 << 10
    assert 256 < found["stack"] <= 2 << 10
