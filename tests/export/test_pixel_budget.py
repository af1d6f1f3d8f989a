"""A 320 x 240 frame gives Python's 300 keypoints within a small Cortex-M4's memory."""

import numpy as np
import pytest

import halfhash
from halfhash.export import TARGETS, build, find_compiler
from halfhash.export._cross.frame import textured_frame
from halfhash.export._cross.linking import compile_runtime
from tests.export.firmware import run_firmware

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
    compiler = find_compiler(TARGET, None, "hard")
    runtime = [built / "libhalfhash.a"]
    if level != "as built":
        runtime = compile_runtime(compiler, ["-DHALFHASH_HALF_ONLY", level], tmp_path)

    frame = textured_frame()
    frame.tofile(tmp_path / "frame.raw")
    flash, ram = run_firmware(compiler, "camera.c", built, runtime, tmp_path, 1 << 20)
    (found,) = np.fromfile(tmp_path / "found.raw", RESULTS)
    expected = halfhash.extract(frame, n_keypoints=300)
    assert found["count"] == len(expected) == 300
    fields = expected.points, expected.sizes, expected.angles, expected.strengths
    np.testing.assert_array_equal(found["keypoints"], np.column_stack(fields))
    np.testing.assert_array_equal(found["codes"], expected.codes)

    print(f"{level}: {flash:,} bytes of flash, {ram:,} of RAM, {found['stack']:,} of stack")
    assert flash <= 24 << 10
    assert frame.size < ram <= 200 << 10
    assert 256 < found["stack"] <= 2 << 10
