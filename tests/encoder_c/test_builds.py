import os
import platform
import re
import subprocess
from pathlib import Path

import numpy as np
import pytest

import halfhash
from tests.encoder_c.cache import compiled
from tests.encoder_c.machines import DRIVER, HEADERS, RUNTIME, SOURCES, STRICT
from tests.support import oracle, program, run
from tests.support.models import half_model


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
@pytest.mark.parametrize("language", ["-xc -std=c99", "-xc++ -std=c++11"])
def test_the_sources_are_clean_c_and_cpp(compiler, language):
    picky = ["-Wshadow", "-Wconversion", "-Wvla", "-fsyntax-only"]
    # -Werror makes any warning a failure of the command.
    run(program(compiler), *language.split(), *STRICT, *picky, *SOURCES)


def test_only_freestanding_headers_and_intrinsics_are_included():
    text = "".join(path.read_text() for path in [*RUNTIME.glob("src/**/*.[ch]"), *HEADERS])
    allowed = {"stdbool.h", "stddef.h", "stdint.h", "cpuid.h", "immintrin.h", "arm_neon.h"}
    allowed |= {"arm_mve.h", "wasm_simd128.h"}
    included = set(re.findall(r"#include <(.*)>", text))
    assert {re.sub(r"\w+intrin", "immintrin", name) for name in included} == allowed


@pytest.fixture(scope="module", params=["static", "shared"])
def installed(request, tmp_path_factory):
    """The prefix of a CMake install, which has been moved since."""
    folder = tmp_path_factory.mktemp("install")
    shared = f"-DBUILD_SHARED_LIBS={int(request.param == 'shared')}"
    options = shared, "-DCMAKE_BUILD_TYPE=Debug", "-DCMAKE_INSTALL_LIBDIR=lib"
    run(program("cmake"), "-S", RUNTIME, "-B", folder / "build", *options)
    run("cmake", "--build", folder / "build")
    run("cmake", "--install", folder / "build", "--prefix", folder / "first")
    return (folder / "first").rename(folder / "moved")


@pytest.mark.slow
def test_the_library_has_no_global_state_or_stray_names(installed):
    declared = re.findall(
        r"^HALFHASH_API [^(]*?(\w+)\(", "".join(map(Path.read_text, HEADERS)), re.MULTILINE
    )
    (library,) = [*installed.glob("lib/*.a"), *installed.glob("lib/*.so")]
    is_shared = library.suffix == ".so"
    symbols = re.findall(r" (\w) (\S+)", run("nm", *["-D"] * is_shared, library).decode())
    assert not [name for kind, name in symbols if kind in "bBdDC"]
    undeclared = {name for kind, name in symbols if kind in "TR"} ^ set(declared)
    # The modules of a static library call each other.
    assert not [n for n in undeclared if is_shared or n in declared or n[:9] != "halfhash_"]


@pytest.mark.slow
@pytest.mark.parametrize("tool", ["cmake", "pkg-config"])
def test_a_program_finds_the_install(installed, tmp_path, tool):
    (tmp_path / "app.c").write_text(
        "#include <halfhash_memory.h>\n#include <halfhash_os.h>\n#include <stdio.h>\n"
        'int main(void) { printf("%d.%d.%d %s", HALFHASH_VERSION_MAJOR, HALFHASH_VERSION_MINOR,\n'
        "    HALFHASH_VERSION_PATCH, halfhash_search_kernel(0)); }\n"
    )
    paths = {"PKG_CONFIG_PATH": "lib/pkgconfig", "LD_LIBRARY_PATH": "lib", "CMAKE_PREFIX_PATH": ""}
    env = os.environ | {name: str(installed / path) for name, path in paths.items()}
    if tool == "cmake":
        (tmp_path / "CMakeLists.txt").write_text(
            "cmake_minimum_required(VERSION 3.16)\nproject(app C)\nadd_executable(app app.c)\n"
            f"find_package(halfhash {halfhash.__version__} EXACT REQUIRED)\n"
            "target_link_libraries(app PRIVATE halfhash::halfhash)\n"
        )
        run("cmake", ".", cwd=tmp_path, env=env)
        run("cmake", "--build", tmp_path)
    else:
        wanted = f"halfhash = {halfhash.__version__}"
        flags = run(program("pkg-config"), "--cflags", "--libs", wanted, env=env).decode()
        run(program("gcc"), "app.c", *flags.split(), "-o", "app", cwd=tmp_path)
    assert run(tmp_path / "app", env=env).decode() == f"{halfhash.__version__} scalar"


@pytest.mark.slow
def test_with_16_bit_sizes_the_large_modules_refuse_their_work():
    """Their sizes would wrap, and too little memory would then pass for enough."""
    flags = "-mmcu=atmega2560", "-std=c99", "-Os", "-ffunction-sections", "-Wl,--gc-sections"
    checks = "-Wall", "-Werror", f"-I{RUNTIME / 'include'}"
    binary = compiled("avr", "avr-gcc", *flags, *checks, *SOURCES, DRIVER / "small_sizes.c")
    command = program("simavr"), "-m", "atmega2560", "-f", "16000000", binary
    result = subprocess.run(command, capture_output=True, text=True, timeout=60, check=True)
    assert "<0001>" in result.stdout + result.stderr


def test_the_header_has_the_packages_version():
    parts = re.findall(r"#define HALFHASH_VERSION_\w+ (\d+)", HEADERS[0].read_text())
    assert ".".join(parts) == halfhash.__version__


def test_misuse_is_refused_and_eight_threads_start_together_without_a_race():
    binary = compiled("calls", "clang", "-fsanitize=thread", *STRICT, *SOURCES, DRIVER / "calls.c")
    model = half_model(128, 256)
    rows = (np.arange(70 * 128) ** 2 // 7).astype(np.uint8).reshape(70, 128)
    # Older TSan runtimes cannot start under the wide address randomisation of newer kernels.
    codes = run(program("setarch"), platform.machine(), "-R", binary, input=model.to_bytes())
    assert codes == oracle.encode(model._spec, rows).tobytes() * 16


def test_a_kernel_needs_both_the_cpu_and_the_os(tmp_path):
    run(program("gcc"), *STRICT, DRIVER / "x86_report.c", "-o", tmp_path / "report")
    masks = {
        "7ffafbff f3bfa7eb 00405f4e 00 e7": 0x1F,  # every subset
        "7ffafbff d39ffffb 00000000 00 e7": 0x03,  # no VBMI, VNNI or VPOPCNTDQ
        "7ffafbff d39ffffb 00000800 00 e7": 0x0B,  # VNNI alone
        "7ffafbff 1c0d23ab 00000000 00 e7": 0x01,  # AVX-512 F without BW, DQ and VL
        "7ffafbff f3bfa7eb 00405f4e 00 07": 0x01,  # the OS does not save ZMM registers
        "7ffafbff f3bfa7eb 00405f4e 00 03": 0x00,  # nor YMM
        "77fafbff f3bfa7eb 00405f4e 00 00": 0x00,  # no OSXSAVE
        "7ffafbff 239ca7eb 98c007ac 10 07": 0x21,  # AVX-VNNI without AVX-512
        "7fbae3ff 00000281 00000000 00 07": 0x00,  # AVX without AVX2
    }
    found = run(tmp_path / "report", input="\n".join(masks).encode())
    assert [int(mask) for mask in found.split()] == list(masks.values())


def test_macos_has_avx512_before_a_thread_has_used_it(tmp_path):
    run(program("gcc"), *STRICT, "-D__APPLE__", DRIVER / "x86_report.c", "-o", tmp_path / "report")
    ice_lake, haswell = "7ffafbff f3bfa7eb 00405f4e 00 07", "7ffafbff 000027ab 00000000 00 07"
    assert run(tmp_path / "report", input=f"{ice_lake} {haswell}".encode()).split() == [b"31", b"1"]
