"""Recognition fits a Cortex-M, and the whole library stays small on a phone."""

import pytest

from halfhash.export import TARGETS, build, find_compiler
from tests.export.firmware import run_firmware
from tests.export.galleries import assert_pythons_sightings, frames, read_sightings, ten_pictures

pytestmark = pytest.mark.slow

RAM_BYTES = 256 << 10
LINKED_STACK_BYTES = 2 << 10


@pytest.mark.parametrize("target", ["cortex-m4", "cortex-m55"])
def test_ten_pictures_take_256_kb_of_ram_and_48_kb_of_code(tmp_path, target):
    folder = tmp_path / "built"
    built = build(ten_pictures(), folder, target=target)
    frames().tofile(tmp_path / "frame.raw")
    compiler, runtime = find_compiler(TARGETS[target], None, "hard"), [folder / "libhalfhash.a"]
    flash, ram = run_firmware(compiler, "recogniser.c", folder, runtime, tmp_path, RAM_BYTES)
    with (tmp_path / "found.raw").open("rb") as file:
        assert_pythons_sightings(read_sightings(file))
        stack = int.from_bytes(file.read(), "little")

    code, ram = flash - built.model_bytes, ram - LINKED_STACK_BYTES + stack
    print(f"{target}: {code:,} of code, {built.model_bytes:,} of gallery, {ram:,} of RAM")
    print(f"The stack takes {stack:,} of that RAM.")
    assert code <= 48 << 10
    assert stack > 256
    assert frames()[0].size < ram < RAM_BYTES


def test_the_whole_library_is_under_150_kb_on_aarch64(tmp_path):
    built = build(None, tmp_path, target="android-arm64")
    shared = (tmp_path / "libhalfhash.so").read_bytes()
    print(f"{built.flash_bytes:,} of code and constants, {len(shared):,} as a shared library")
    assert b"halfhash_gallery_find" in shared
    assert built.flash_bytes < len(shared) < 150 << 10
