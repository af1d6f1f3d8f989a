"""`build` gives a library that fits, links and runs on its target."""

import json
import re
import sys
from subprocess import DEVNULL, PIPE, Popen

import numpy as np
import pytest

import halfhash
from halfhash import export
from halfhash._extras import MissingExtraError
from halfhash.export._cross.compiler import find_compiler
from halfhash.export._cross.linking import compile_runtime, link_android_library
from halfhash.export._cross.targets import TARGETS
from tests.support import program, run
from tests.support.models import MAKERS, byte_rows, half_model

MODEL = half_model(128, 64)


def text(name, *words):
    return run(program(name), *words).decode()


def link_for_m0(folder, body, *inputs):
    """The bytes of flash and RAM in a program of one function, with unused sections dropped."""
    (folder / "use.c").write_text(body)
    flags = "-Os", "-ffreestanding", "-Wl,--gc-sections", "-Wl,-e,use", f"-I{folder}"
    compiler = find_compiler(TARGETS["cortex-m0"], None, "soft")
    compiler.run(*flags, folder / "use.c", *inputs, "-o", folder / "use.elf")
    code, data, zeros = map(int, text("size", folder / "use.elf").split()[6:9])
    return code + data, data + zeros


def test_the_sift_header_takes_1_kb_of_flash_and_no_ram_on_cortex_m0(tmp_path):
    export.write(halfhash.load("sift-256"), tmp_path / "sift.h")
    body = """#include "sift.h"
        int use(const uint8_t *x, uint8_t *code, const uint8_t *other) {
            sift_encode_u8(x, code);
            return sift_distance(code, other);
        }"""
    flash, ram = link_for_m0(tmp_path, body)
    assert 512 < flash <= 1024
    assert ram == 0


@pytest.mark.slow
def test_the_runtime_for_half_and_matching_takes_4_kb_on_cortex_m0(tmp_path):
    built = export.build(MODEL, tmp_path, target="cortex-m0")
    body = """#include "halfhash.h"
        int use(uint8_t *p, size_t n, halfhash_hit *hits) {
            halfhash_model model;
            const halfhash_encoder *encoder;
            halfhash_model_open(&model, p, n);
            halfhash_encoder_init(&encoder, p, halfhash_encoder_size(&model, 0), &model, 0);
            halfhash_encode_u8(encoder, p, n, 0, p);
            return halfhash_match(p, n, p, n, n, NULL, hits, &n, 0);
        }"""
    flash, ram = link_for_m0(tmp_path, body, tmp_path / "libhalfhash.a")
    assert 1024 < flash <= 4096
    assert ram == built.ram_bytes == 0
    total = int(text("size", "--totals", tmp_path / "libhalfhash.a").split()[-6])
    assert built.flash_bytes == total + (tmp_path / "halfhash_blob.bin").stat().st_size


@pytest.mark.slow
@pytest.mark.parametrize("float_abi", ["hard", "softfp", "soft"])
@pytest.mark.parametrize("target", ["cortex-m4", "cortex-m55"])
def test_objects_have_the_float_abi_that_was_asked_for(tmp_path, target, float_abi):
    (tmp_path / "f.c").write_text("float f(float a, float b) { return a * b; }")
    compiler = find_compiler(TARGETS[target], None, float_abi)
    found = text("readelf", "-As", compiler.compile(tmp_path / "f.c", tmp_path / "f.o"))
    assert ("Tag_ABI_VFP_args: VFP registers" in found) == (float_abi == "hard")
    assert ("__aeabi_fmul" in found) == (float_abi == "soft")
    assert ("Tag_MVE_arch" in found) == (target == "cortex-m55" and float_abi != "soft")


@pytest.mark.slow
@pytest.mark.parametrize("cc", [None, "clang --target=riscv32"])
@pytest.mark.parametrize(
    ("float_abi", "flags", "letters"),
    [(None, "soft-float", "mc"), ("hard", "single-float", "mafc")],
)
def test_riscv32_has_the_abi_and_extensions_of_its_chips(tmp_path, cc, float_abi, flags, letters):
    (tmp_path / "f.c").write_text("float f(float a, float b) { return a * b; }")
    compiler = find_compiler(TARGETS["riscv32"], cc, float_abi)
    found = text("readelf", "-hA", compiler.compile(tmp_path / "f.c", tmp_path / "f.o"))
    assert f"RVC, {flags} ABI" in found
    assert "".join(re.findall(r"_([a-z])\dp\d", found)) == letters


@pytest.mark.slow
@pytest.mark.parametrize("target", ["android-armv7", "android-arm64", "android-x86_64"])
def test_the_android_library_needs_nothing_and_suits_16_kb_pages(tmp_path, target):
    compiler, library = find_compiler(TARGETS[target], None, None), tmp_path / "libhalfhash.so"
    link_android_library(compiler, compile_runtime(compiler, [], tmp_path / "objects"), library)
    found = text("readelf", "-WAld", "--dyn-syms", library)
    assert not re.search(r"UND \w|NEEDED|TEXTREL|VFP registers", found)
    assert set(re.findall(r"LOAD .* (\w+)\n", found)) == {"0x4000"}
    assert "halfhash_match" in found
    assert "halfhash_core" not in found
    assert (b"avx2" if "x86" in target else b"neon") in library.read_bytes()


@pytest.mark.slow
def test_the_harness_of_a_half_model_passes_its_checks_on_cortex_m0(tmp_path):
    harness = export.build(MODEL, tmp_path, target="cortex-m0").harness
    command = program("qemu-system-arm"), "-M", "microbit", "-nographic", "-semihosting", "-kernel"
    with Popen([*command, harness], stdin=DEVNULL, stdout=PIPE) as qemu:
        # The timings that follow take long under emulation.
        verdict = next((line for line in qemu.stdout if b'"correct"' in line), b"")
        qemu.kill()
    assert b"true" in verdict


@pytest.mark.slow
@pytest.mark.parametrize(
    ("target", "cpu", "kernels"),
    [
        ("android-arm64", "cortex-a53", "scalar neon"),
        ("android-arm64", "max", "scalar neon neon+dot"),
        ("android-armv7", "cortex-a7", "scalar neon"),
        ("android-x86_64", "Haswell", "scalar avx2"),
        ("linux-riscv64", "rv64", "scalar"),
    ],
)
def test_the_harness_needs_no_c_library_to_find_and_time_the_kernels(
    tmp_path, target, cpu, kernels
):
    harness = export.build(MODEL, tmp_path, target=target).harness
    report = json.loads(run(program(TARGETS[target].emulator[0]), "-cpu", cpu, harness))
    assert (report["correct"], report["unit"]) == (True, "ns")
    assert [kernel["name"] for kernel in report["kernels"]] == kernels.split()
    assert all(0 < kernel["batch"]["median"] < 1e7 for kernel in report["kernels"])
    if target.startswith("android"):
        aligned = re.findall(r"LOAD .* (\w+)\n", text("readelf", "-Wl", harness))
        assert min(int(alignment, 16) for alignment in aligned) >= 16 << 10


@pytest.mark.slow
def test_the_wasm_module_gives_pythons_codes(tmp_path):
    model, rows = MAKERS["half"](128, 64), byte_rows("uint8", 5, 128)
    export.build(model, tmp_path, target="wasm32")
    script = f"""
        const read = require("fs").readFileSync, blob = read("halfhash_blob.bin");
        const c = new WebAssembly.Instance(new WebAssembly.Module(read("halfhash.wasm"))).exports;
        c.memory.grow(1);
        const at = c.__heap_base.value, bytes = new Uint8Array(c.memory.buffer, at);
        bytes.set(blob, 1000), bytes.set({rows.ravel().tolist()}, 2000);
        c.halfhash_model_open(at, at + 1000, blob.length);
        c.halfhash_encoder_init(at + 64, at + 4000, 60000, at, c.halfhash_cpu_features());
        c.halfhash_encode_u8(new Uint32Array(bytes.buffer, at + 64)[0], at + 2000, 5, 0, at + 100);
        console.log(JSON.stringify([...bytes.slice(100, 140)]));"""
    codes = json.loads(run(program("node"), "-e", script, cwd=tmp_path))
    np.testing.assert_array_equal(codes, model.encode(rows).ravel())


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"target": "z80"}, "Choose one of: linux-x86_64"),
        ({"target": "cortex-m0", "float_abi": "hard"}, "Choose from: soft"),
        ({"target": "wasm32", "float_abi": "hard"}, "Only Cortex-M"),
        ({"target": "wasm32", "cc": "no-such-cc -O1"}, "Cannot find the compiler"),
        ({"target": "windows-x86_64", "cc": "gcc"}, "needs COFF code"),
        ({"target": "linux-x86_64", "cc": "gcc -no-such-flag"}, "no-such-flag"),
    ],
)
def test_a_refusal_says_why_and_writes_nothing(tmp_path, options, message):
    (tmp_path / "halfhash.h").write_text("old")
    with pytest.raises((ValueError, OSError), match=message):
        export.build(MODEL, tmp_path, **options)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize(
    ("cc", "program_name"),
    [
        (r"C:\LLVM\bin\clang.exe -O3", r"C:\LLVM\bin\clang.exe"),
        (r'"C:\Program Files\clang.exe" -O3', r"C:\Program Files\clang.exe"),
        (r"\\nas\tools\clang.exe -O3", r"\\nas\tools\clang.exe"),
        (r"my\ cc -O3", "my cc"),
    ],
)
def test_a_compilers_windows_path_keeps_its_backslashes(tmp_path, monkeypatch, cc, program_name):
    (tmp_path / program_name).symlink_to(program("clang"))
    monkeypatch.setenv("PATH", str(tmp_path), prepend=":")
    command = find_compiler(TARGETS["linux-x86_64"], cc, None).command
    assert (command[0], command[-1]) == (program_name, "-O3")


def test_without_zig_the_extra_is_named(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "ziglang", None)
    with pytest.raises(MissingExtraError, match="cross"):
        export.build(MODEL, tmp_path, target="wasm32")


@pytest.mark.slow
@pytest.mark.parametrize("target", TARGETS)
def test_every_target_builds_the_full_runtime(tmp_path, target):
    built = export.build(None, tmp_path, target=target)
    assert not built.half_only
    assert {*built.files, tmp_path / ".halfhash-files"} == {
        path for path in tmp_path.rglob("*") if path.is_file()
    }
    assert (built.harness in built.files) == (not target.startswith(("ios", "wasm")))
    # This function is never inlined, and a HALF-only build leaves it out.
    assert b"encode_project_portable" in (tmp_path / "libhalfhash.a").read_bytes()
