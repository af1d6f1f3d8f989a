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


@pytest.mark.slow
def test_neon_saves_instructions_on_armv7():
    kernels = kernels_on("linux-armv7")
    assert kernels["neon"].batch.median < kernels["scalar"].batch.median


@pytest.mark.slow
def test_the_harness_runs_in_the_16_kb_of_a_microbit():
    assert [*kernels_on("cortex-m0")] == ["scalar"]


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


def test_an_instruction_that_qemu_cancels_is_not_counted():
    def line(address):
        return b"Trace 0: 0x7f00 [00000020/%08x/00000020/ff000201] \n" % address

    stopped = b"Stopped execution of TB chain before 0x7f00 [00000014] \n"
    chunks = [line(0x110) + line(0x10) + line(0x14), stopped + line(0x14), line(0x120) + line(0x20)]
    assert emulation.count_between(chunks, 0x10, 0x20) == [3]


@pytest.mark.parametrize(
    ("version", "target", "flag"),
    [
        ("8.0.5", "linux-arm64", "-singlestep"),
        ("8.0.5", "cortex-m4", "-singlestep"),
        ("8.1.0", "linux-arm64", "-one-insn-per-tb"),
        ("10.0.2", "cortex-m4", "tcg,one-insn-per-tb=on"),
    ],
)
def test_each_qemu_gets_its_own_flag(tmp_path, monkeypatch, version, target, flag):
    fake = tmp_path / TARGETS[target].emulator[0]
    fake.write_text(f"#!/bin/sh\necho QEMU emulator version {version}\n")
    fake.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    command = emulation.emulator_command(TARGETS[target])
    assert [word for word in command[1:] if "step" in word or "insn" in word] == [flag]
