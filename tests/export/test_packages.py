import json
import re
import shutil
import sys
import zlib

import pytest

import halfhash
from halfhash import export
from halfhash.export import _runtime, amalgamate
from tests.export.drivers import STRICT
from tests.export.packages import HOSTILE, numbers, report, snippet
from tests.support import ROOT, models, program, run

MODELS = {
    "max": models.half_model(40, 57, training={"method": HOSTILE}),
    "Mixed_2": models.mixed_model(40, 90),
}
# The vector kernels' headers take most of a build's time.
QUICK = "-DHALFHASH_PORTABLE"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("packages")
    for name, model in MODELS.items():
        export.write(model, folder / name, to="c")
    return folder


@pytest.fixture(scope="module")
def app(folder):
    """Both packages and the plain runtime, built into one program by CMake."""
    sources, expected = zip(*(report(model, name) for name, model in MODELS.items()), strict=True)
    (folder / "app.c").write_text(
        '#include "halfhash.h"\n' + "".join(sources) + "int main(void) {\n"
        "    halfhash_model model;\n    report_max();\n    report_Mixed_2();\n"
        "    return halfhash_model_open(&model, max_blob, MAX_BLOB_SIZE) ||\n"
        "           halfhash_model_fingerprint(&model) != MAX_FINGERPRINT ||\n"
        "           max_init(&model, sizeof model) ||\n"
        "           halfhash_match(0, 0, 0, 0, 0, 0, 0, 0, 0) != HALFHASH_ERROR_ARGUMENT;\n}\n"
    )
    (folder / "CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.16)\nproject(app C)\nadd_executable(app app.c)\n"
        + "".join(snippet(folder / name / "README.md", "cmake") for name in MODELS)
        + f'add_subdirectory("{ROOT / "encoder_c"}" runtime)\n'
        f"target_compile_options(halfhash PRIVATE {QUICK})\n"
        "target_link_libraries(app PRIVATE halfhash::halfhash)\n"
    )
    flags = f"-DCMAKE_C_COMPILER={program('gcc')}", f"-DCMAKE_C_FLAGS=-std=c99 {' '.join(STRICT)}"
    run(program("cmake"), "-S", folder, "-B", folder / "build", "-DCMAKE_BUILD_TYPE=Debug", *flags)
    run(program("cmake"), "--build", folder / "build")
    return folder / "build/app", [*expected[0], *expected[1]]


@pytest.mark.slow
def test_two_packages_and_the_runtime_share_a_program(app):
    binary, expected = app
    assert numbers(run(binary)) == expected


@pytest.mark.slow
@pytest.mark.parametrize("name", MODELS)
def test_only_the_headers_names_are_global_and_none_is_writable(app, folder, name):
    library = app[0].parent / name / f"lib{name}.a"
    symbols = re.findall(r"^\w+ (\w) (\S+)", run(program("nm"), library).decode(), re.MULTILINE)
    header = (folder / name / f"{name}.h").read_text()
    declared = re.findall(rf"^\w.*?\b({name}_\w+)[(\[]", header, re.MULTILINE)
    assert {symbol for kind, symbol in symbols if kind.isupper()} == set(declared)
    assert not [symbol for kind, symbol in symbols if kind in "bBdDC"]
    assert (("t", "encode_projections") in symbols) == (name == "Mixed_2")


@pytest.mark.slow
@pytest.mark.parametrize("source", ["package", "runtime"])
@pytest.mark.parametrize(
    ("option", "levels"),
    [
        ("-DCMAKE_BUILD_TYPE=", ["-O2"]),
        ("-DCMAKE_BUILD_TYPE=Debug", []),
        ("-DCMAKE_C_FLAGS=-Os", ["-Os"]),
    ],
)
def test_cmake_optimises_unless_the_user_has_chosen(folder, tmp_path, source, option, levels):
    project = folder / "max" if source == "package" else ROOT / "encoder_c"
    run(
        program("cmake"), "-S", project, "-B", tmp_path, option, "-DCMAKE_EXPORT_COMPILE_COMMANDS=1"
    )
    command = json.loads((tmp_path / "compile_commands.json").read_text())[0]["command"]
    assert re.findall(r" (-O\w)", command) == levels


@pytest.mark.parametrize(
    "compiler", ["clang -xc -std=c99", "clang -xc++ -std=c++11", "g++ -xc++ -std=c++11"]
)
def test_the_source_and_its_usage_note_compile_cleanly(folder, compiler):
    package, (command, *flags) = folder / "Mixed_2", compiler.split()
    note = snippet(package / "README.md", "c").encode()
    options = *flags, *STRICT, "-fsyntax-only", "-I", package
    run(program(command), *options, package / "Mixed_2.c", "-", input=note)


@pytest.mark.slow
@pytest.mark.parametrize(
    "target",
    [
        "aarch64-linux-none",
        "thumb-freestanding-eabi -mcpu=cortex_m0",
        "thumb-freestanding-eabihf -mcpu=cortex_m55+mve",
        "wasm32-freestanding -msimd128",
    ],
)
def test_it_compiles_for_devices(folder, tmp_path, target):
    pytest.importorskip("ziglang")
    cc = sys.executable, "-m", "ziglang", "cc", "-target", *target.split(), "-ffreestanding"
    source = folder / "Mixed_2/Mixed_2.c"
    run(*cc, *STRICT, "-fno-sanitize=undefined", "-c", source, "-o", tmp_path / "model.o")


@pytest.mark.slow
def test_swift_packages_are_modules_that_can_be_imported_together(tmp_path):
    options, source, expected = [], "", []
    for name, model in MODELS.items():
        export.write(model, tmp_path / name, to="swiftpm")
        manifest = (tmp_path / name / "Package.swift").read_text()
        assert manifest.startswith("// swift-tools-version:")
        assert f'.target(name: "{name}")' in manifest
        target = tmp_path / name / "Sources" / name
        options += ["-I", target / "include", target / f"{name}.c"]
        function, printed = report(model, name)
        source += function.replace(f'#include "{name}.h"', f"#pragma clang module import {name}")
        expected += printed
    (tmp_path / "app.c").write_text(source + "int main(void) { report_max(); report_Mixed_2(); }\n")
    modules = "-fmodules", f"-fmodules-cache-path={tmp_path / 'cache'}"
    app = tmp_path / "app"
    run(program("clang"), *STRICT, QUICK, *modules, *options, tmp_path / "app.c", "-o", app)
    assert numbers(run(app)) == expected


@pytest.mark.parametrize("to", ["c", "swiftpm", "arduino"])
def test_a_users_text_reaches_no_file(tmp_path, to):
    with pytest.raises(ValueError, match="The name"):
        export.write(MODELS["max"], tmp_path / "out", to=to, name=HOSTILE)
    with pytest.raises(ValueError, match="features_codes"):
        export.write(MODELS["max"], tmp_path / "features", to=to)
    with pytest.raises(ValueError, match="Only android"):
        export.write(MODELS["max"], tmp_path / "out", to=to, package="com.example")
    assert not list(tmp_path.iterdir())

    export.write(MODELS["max"], tmp_path / 'a*\n#error "b', to=to)
    files = {path.name: path.read_text() for path in tmp_path.rglob("*") if path.is_file()}
    assert not any("injected" in text or '#error "b' in text for text in files.values())
    table = re.search(r"_blob\[\w+\] = \{(.*?)\}", files["a_error_b.c"], re.DOTALL)[1]
    blob = bytes(map(int, re.findall(r"\d+", table)))
    assert b"injected" not in blob
    assert halfhash.Model.from_bytes(blob).fingerprint == MODELS["max"].fingerprint


def test_two_models_of_one_name_are_a_compile_error():
    headers = b"".join(amalgamate(model, "same")["same.h"] for model in MODELS.values())
    with pytest.raises(AssertionError, match="Two different models"):
        run(program("gcc"), "-fsyntax-only", "-xc", "-", input=headers)


@pytest.mark.parametrize("name", ["max", "core", "Encode", "search_1", "simd", "own"])
def test_a_name_that_the_runtime_also_uses_compiles(tmp_path, name):
    export.write(MODELS["Mixed_2"], tmp_path, to="c", name=name)
    run(program("gcc"), *STRICT, "-fsyntax-only", tmp_path / f"{name}.c")


def test_a_package_may_be_named_for_a_header_that_only_the_c_library_includes(tmp_path):
    export.write(MODELS["Mixed_2"], tmp_path, to="c", name="elf")
    run(program("aarch64-linux-gnu-gcc"), *STRICT, "-fsyntax-only", "-I.", "elf.c", cwd=tmp_path)


def test_a_package_holds_only_the_modules_that_it_names(tmp_path):
    for file, text in amalgamate(MODELS["max"], "lean", modules=["core", "encode"]).items():
        (tmp_path / file).write_bytes(text)
    run(program("gcc"), *STRICT, QUICK, "-c", "lean.c", cwd=tmp_path)
    symbols = run(program("nm"), tmp_path / "lean.o").decode()
    assert " T lean_encode_u8" in symbols
    assert not re.search("knn| U lean", symbols)


def test_a_new_module_and_its_header_need_only_be_named(tmp_path, monkeypatch):
    runtime = shutil.copytree(ROOT / "encoder_c", tmp_path / "runtime")
    (runtime / "src/extra").mkdir()
    files = {
        "include/halfhash_extra.h": '#include "halfhash.h"\nuint32_t halfhash_extra(void);\n',
        "src/extra.c": '#include "extra/crc.c"\n',
        # `extra_crc32` is also what a package named "extra" makes of a public name below.
        "src/extra/crc.c": """#include "../../include/halfhash_extra.h"
#include "../core/container.h"
static uint32_t extra_crc32(void) { return halfhash_core_crc32((const uint8_t *)"abc", 3); }
uint32_t halfhash_crc32(void) { return extra_crc32(); }
uint32_t halfhash_extra(void) { return halfhash_crc32(); }
""",
    }
    for file, text in files.items():
        (runtime / file).write_text(text)
    monkeypatch.setattr(_runtime, "RUNTIME", runtime)
    monkeypatch.setattr(_runtime, "HEADERS", sorted(runtime.glob("include/*.h")))
    assert b"plain_extra(" not in amalgamate(MODELS["max"], "plain")["plain.h"]
    modules = [*_runtime.ROW_MODULES, "extra"]
    for file, text in amalgamate(MODELS["max"], "extra", modules=modules).items():
        (tmp_path / file).write_bytes(text)
    main = (
        f'#include "extra.h"\nint main(void) {{ return extra_extra() != {zlib.crc32(b"abc")}; }}\n'
    )
    (tmp_path / "main.c").write_text(main)
    run(program("gcc"), *STRICT, QUICK, "extra.c", "main.c", "-o", "app", cwd=tmp_path)
    run(tmp_path / "app")


def test_swift_sees_the_memory_size_as_a_constant():
    header = amalgamate(MODELS["Mixed_2"], "sift")["sift.h"]
    check = b"#ifdef SIFT_MEMORY_SIZE\n#error\n#endif\nchar memory[SIFT_MEMORY_SIZE];\n"
    run(program("gcc"), "-D__swift__", "-fsyntax-only", "-xc", "-", input=header + check)
