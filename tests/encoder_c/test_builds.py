import platform
import re

import numpy as np
import pytest

from tests.encoder_c.machines import DRIVER, RUNTIME, SOURCES, STRICT
from tests.support import oracle, program, run
from tests.support.models import half_model


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
@pytest.mark.parametrize("language", ["-xc -std=c99", "-xc++ -std=c++11"])
def test_the_sources_are_clean_c_and_cpp(compiler, language):
    picky = ["-Wshadow", "-Wconversion", "-Wvla", "-fsyntax-only"]
    assert not run(program(compiler), *language.split(), *STRICT, *picky, *SOURCES)


def test_only_freestanding_headers_and_intrinsics_are_included():
    text = "".join(
        path.read_text() for path in [*RUNTIME.glob("src/*"), *RUNTIME.glob("include/*")]
    )
    allowed = {"stdbool.h", "stddef.h", "stdint.h", "cpuid.h", "immintrin.h", "arm_neon.h"}
    allowed |= {"arm_mve.h", "wasm_simd128.h"}
    assert set(re.findall(r"#include <(.*)>", text)) == allowed


def test_cmake_builds_a_library_with_no_global_state_or_stray_names(tmp_path):
    run(program("cmake"), "-S", RUNTIME, "-B", tmp_path, "-DCMAKE_BUILD_TYPE=Debug")
    run("cmake", "--build", tmp_path)
    symbols = re.findall(r" (\w) (\S+)", run("nm", tmp_path / "libhalfhash.a").decode())
    assert not [name for kind, name in symbols if kind in "bBdDC"]
    public = [name for kind, name in symbols if kind in "TR"]
    assert "halfhash_model_open" in public
    assert all(name.startswith("halfhash_") for name in public)


def test_misuse_is_refused_and_eight_threads_start_together_without_a_race(tmp_path):
    binary = tmp_path / "calls"
    run(program("clang"), "-fsanitize=thread", *STRICT, *SOURCES, DRIVER / "calls.c", "-o", binary)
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
