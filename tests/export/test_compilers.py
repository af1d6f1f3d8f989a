"""The runtime and the packages, on the compilers and flags that users have. Warnings are errors."""

import re

import numpy as np
import pytest

from halfhash import export
from halfhash.export import amalgamate
from halfhash.export._runtime import ALL_MODULES
from tests.encoder_c.cache import compiler_command
from tests.export.drivers import ANDROID_HEADERS, STRICT
from tests.export.packages import numbers, report
from tests.support import missing, models, program, run

MODEL = models.mixed_model(40, 90)
GCC = "aarch64-linux-gnu-gcc"
# Clang 14 is the compiler of Android's NDK r25. zig's is a recent one.
CLANG = "clang-14 --target=aarch64-linux-android21"
ZIG = "zig -target aarch64-linux-android"
SDOT, SDOT_MASK = 0x4E809400, 0xFFE0FC00  # The mask hides the registers.


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """whole.c holds every module, and rows.c just the one whose code depends on -march."""
    folder = tmp_path_factory.mktemp("compilers")
    for name, modules in {"whole": ALL_MODULES, "rows": ["core", "encode"]}.items():
        for file, text in amalgamate(MODEL, name, modules=modules).items():
            (folder / file).write_bytes(text)
    return folder


def compile_with(command, *words):
    compiler, *flags = command.split()
    return run(*compiler_command(compiler), *flags, "-std=c99", "-g0", *STRICT, *words)


def object_of(command, source, tmp_path):
    compile_with(command, "-ffreestanding", "-c", source, "-o", tmp_path / "out.o")
    return (tmp_path / "out.o").read_bytes()


def count_sdots(code):
    """At the best of four offsets, since COFF does not align its sections."""
    words = [np.frombuffer(code, "<u4", len(code) // 4 - 1, offset) for offset in range(4)]
    return max(np.sum(each & SDOT_MASK == SDOT) for each in words)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("command", "source"),
    [
        (f"{CLANG} -O2", "whole"),
        (f"{CLANG} -O0", "rows"),
        (f"{CLANG} -Os -march=armv8.2-a+dotprod", "rows"),
        (f"{CLANG} -O1 -march=armv8.3-a -mbranch-protection=standard", "rows"),
        ("clang-16 --target=aarch64-linux-android21 -O1", "rows"),
        (f"{ZIG} -Os", "whole"),
        (f"{ZIG} -O2 -mcpu=generic+v8_3a", "rows"),
        (f"{ZIG} -O2 -mcpu=generic+v9a", "rows"),
        (f"{GCC} -O1 -march=armv8.3-a -mbranch-protection=standard", "whole"),
        (f"{GCC} -O2 -march=armv8.2-a+sve", "rows"),
        (f"{GCC} -Os -march=armv9-a", "rows"),
        ("clang-14 --target=aarch64-pc-windows-msvc -O1", "rows"),
    ],
)
def test_arm64_compiles_with_the_dot_product(folder, tmp_path, command, source):
    assert count_sdots(object_of(command, folder / f"{source}.c", tmp_path)) >= 2


@pytest.mark.slow
@pytest.mark.parametrize("to", ["android", "arduino"])
def test_a_packages_own_files_compile_for_arm64_with_clang_14(tmp_path, to):
    if not (ANDROID_HEADERS / "jni.h").exists():
        missing("android-libnativehelper-dev is not installed")
    export.write(models.half_model(40, 90), tmp_path / "sift", to=to)
    command = f"clang-14 --target=aarch64-linux-gnu -O1 -isystem {ANDROID_HEADERS}"
    for source in tmp_path.rglob("*.c"):
        compile_with(command, "-c", source, "-o", tmp_path / f"{source.stem}.o")
    assert (count_sdots((tmp_path / "sift.o").read_bytes()) >= 2) == (to == "android")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("command", "kernel"),
    [
        ("clang-14 --target=armv7a-linux-androideabi21 -O1", b"neon"),
        ("clang-14 --target=thumbv8.1m.main-none-eabihf -mcpu=cortex-m55 -O1", b"helium"),
        ("clang-14 --target=x86_64-pc-windows-msvc -O1", b"avx512"),
        ("zig -target x86_64-windows-msvc -Os", b"avx512"),
    ],
)
def test_other_targets_compile_with_their_best_kernel(folder, tmp_path, command, kernel):
    assert b"\0" + kernel + b"\0" in object_of(command, folder / "whole.c", tmp_path)


def test_helium_that_is_defined_as_0_is_absent(folder, tmp_path):
    command = "clang-14 --target=thumbv7em-none-eabi -D__ARM_FEATURE_MVE=0"
    assert b"helium\0" not in object_of(command, folder / "whole.c", tmp_path)


@pytest.mark.slow
def test_a_package_asks_macos_for_the_dot_product(folder, tmp_path):
    command = "zig -target aarch64-macos -mcpu=generic -Os"
    compile_with(command, "-c", folder / "rows.c", "-o", tmp_path / "out.o")
    assert b"_sysctlbyname" in (tmp_path / "out.o").read_bytes()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("to", "compiler"), [("c", GCC), ("swiftpm", "clang-14 --target=aarch64-linux-gnu")]
)
def test_a_package_finds_the_dot_product_and_gives_pythons_codes(tmp_path, to, compiler):
    model = models.MAKERS["int8"](40, 90)
    export.write(model, tmp_path / "sift", to=to)
    (source,), (header,) = tmp_path.rglob("sift.c"), tmp_path.rglob("sift.h")
    function, expected = report(model, "sift")
    main = 'int main(void) { report_sift(); printf("<%u>", (unsigned)sift_cpu_features()); }\n'
    (tmp_path / "app.c").write_text(function + main)
    app = tmp_path / "app"
    compile_with(compiler, "-O1", "-static", "-I", header.parent, source, f"{app}.c", "-o", app)
    for cpu, mask in {"cortex-a53": 0x100, "cortex-a76": 0x300}.items():
        log = tmp_path / f"{cpu}.log"
        printed = run(program("qemu-aarch64"), "-cpu", cpu, "-d", "in_asm", "-D", log, app)
        assert numbers(printed) == [*expected, mask]
        assert bool(re.search(r"IN: \w+_sdot", log.read_text())) == (cpu == "cortex-a76")
