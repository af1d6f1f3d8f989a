"""Instructions for each descriptor, counted under QEMU."""

import re
from pathlib import Path

import pytest

import halfhash
from halfhash.evaluation import count_instructions, read_device_reports
from halfhash.evaluation._devices import emulation
from halfhash.export import TARGETS, build, find_compiler
from tests.support import ROOT, program, run

HARNESS = ROOT / "encoder_c" / "harness"


def kernels_on(target):
    program(TARGETS[target].emulator[0])
    report = count_instructions(halfhash.load("sift-256"), target)
    assert report.unit == "instructions"
    for kernel in report.kernels:
        ratio = kernel.projection.median / kernel.batch.median
        print(f"{target} {kernel.name}: {kernel.batch.median:.0f}, {ratio:.0f}x below int8")
        assert ratio > 1
    return {kernel.name: kernel for kernel in report.kernels}


@pytest.mark.slow
@pytest.mark.parametrize(("target", "kernel"), [("linux-arm64", "neon"), ("cortex-m55", "helium")])
def test_vectors_take_a_quarter_of_the_scalar_instructions(target, kernel):
    kernels = kernels_on(target)
    assert kernels[kernel].batch.median <= kernels["scalar"].batch.median / 4
    assert kernels[kernel].single.median <= kernels["scalar"].single.median / 4
    assert kernels[kernel].match.median <= kernels["scalar"].match.median / 3


@pytest.mark.slow
@pytest.mark.parametrize(
    ("target", "kernel", "share"), [("linux-arm64", "neon", 1 / 4), ("cortex-m55", "helium", 1)]
)
def test_vectors_take_a_share_of_the_scalar_instructions_for_a_frame(target, kernel, share):
    program(TARGETS[target].emulator[0])
    report = count_instructions(halfhash.load("pixels-256"), target)
    kernels = {each.name: each for each in report.kernels}
    assert kernels[kernel].extraction.median < share * kernels["scalar"].extraction.median
    assert all(count > 0 for each in report.kernels for count in each.stages.values())


@pytest.mark.slow
def test_neon_saves_instructions_on_armv7():
    kernels = kernels_on("linux-armv7")
    assert kernels["neon"].batch.median < kernels["scalar"].batch.median


@pytest.mark.slow
def test_the_harness_runs_in_the_16_kb_of_a_microbit():
    assert [*kernels_on("cortex-m0")] == ["scalar"]


@pytest.mark.slow
def test_the_riscv32_cycle_counter_agrees_with_the_count_at_one_cycle_an_instruction(tmp_path):
    (counted,) = kernels_on("riscv32").values()
    harness = build(halfhash.load("sift-256"), tmp_path, target="riscv32").harness
    options = ["-icount", "shift=0", "-nographic", "-semihosting", "-kernel"]
    printed = run(*TARGETS["riscv32"].emulator, *options, harness, input=b"")
    (tmp_path / "board.json").write_bytes(printed)
    (report,) = read_device_reports(tmp_path / "board.json")
    assert report.unit == "cycles"
    assert report.kernels[0].batch.median == pytest.approx(counted.batch.median, rel=0.01)


@pytest.mark.slow
def test_systick_agrees_with_the_count_when_each_instruction_takes_a_fixed_time(tmp_path):
    (counted,) = kernels_on("cortex-m4").values()
    harness = build(halfhash.load("sift-256"), tmp_path, target="cortex-m4").harness
    options = ["-icount", "shift=7", "-nographic", "-semihosting", "-kernel"]
    printed = run(*TARGETS["cortex-m4"].emulator, *options, harness, input=b"")
    (tmp_path / "board.json").write_bytes(printed)
    (report,) = read_device_reports(tmp_path / "board.json")
    assert report.unit == "cycles"
    # An instruction takes 2^7 ns, and a cycle of this board's 25 MHz clock 40 ns.
    for job in ("batch", "single", "projection"):
        cycles = getattr(report.kernels[0], job).median
        assert cycles * 40 / 128 == pytest.approx(getattr(counted, job).median, rel=0.01)


@pytest.fixture(scope="module")
def counts_on_m4(tmp_path_factory):
    """Instructions for each job of counted.c, minus those of an empty job."""
    folder, target = tmp_path_factory.mktemp("m4"), TARGETS["cortex-m4"]
    program(target.emulator[0])
    halfhash.export.write(halfhash.load("sift-256"), folder / "sift.h")
    memory = "FLASH_ORIGIN = 0; FLASH_LENGTH = 4M; RAM_ORIGIN = 0x20000000; RAM_LENGTH = 4M;\n"
    (folder / "board.ld").write_text(memory + (HARNESS / "cortex_m.ld").read_text())
    sources = Path(__file__).with_name("counted.c"), HARNESS / "platform_cortex_m.c"
    flags = "-g", f"-I{folder}", "-T", folder / "board.ld", "-o", folder / "counted"
    find_compiler(target, None, "hard").run(*flags, *sources)
    symbols = run(program("nm"), folder / "counted").decode()
    marks = (int(re.search(rf"(\w+) . {name}\n", symbols)[1], 16) & ~1 for name in ("begin", "end"))
    command = emulation.emulator_command(target)
    idle, loop, header = emulation.trace(command, folder / "counted", *marks)
    return {"loop": loop - idle, "header": header - idle}


@pytest.mark.slow
def test_a_known_loop_is_counted_exactly(counts_on_m4):
    assert counts_on_m4["loop"] == 201


@pytest.mark.slow
def test_the_header_takes_at_most_1600_instructions_on_cortex_m4(counts_on_m4):
    print(f"cortex-m4 header: {counts_on_m4['header']}")
    assert 256 <= counts_on_m4["header"] <= 1600


def translation(length):
    return b"OP:\n ld_i32 tmp0,env\n" + b"\n ---- 00000010 00000000\n mov_i32 r0,r1\n" * length


def block(host, address):
    return b"Trace 0: 0x%x [00000020/%08x/00000020/ff000200] \n" % (host, address)


def test_a_block_that_qemu_cancels_is_not_counted():
    stopped = b"Stopped execution of TB chain before 0xb0 [00000014] \n"
    chunks = [
        translation(9) + block(0x90, 0x110) + translation(2) + block(0xA0, 0x10) + translation(5),
        block(0xB0, 0x14) + stopped + block(0xB0, 0x14) + block(0xB0, 0x14),
        translation(3) + block(0xC0, 0x20),
    ]
    assert emulation.count_between(chunks, 0x10, 0x20) == [2 + 5 + 5]


def test_a_block_that_qemu_translates_again_has_its_last_length():
    log = translation(400) + translation(200) + block(0xA0, 0x10)
    log += translation(7) + block(0xA0, 0x14) + translation(1) + block(0xC0, 0x20)
    assert emulation.count_between([log], 0x10, 0x20) == [200 + 7]
