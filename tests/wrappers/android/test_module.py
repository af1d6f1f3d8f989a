"""A module's files, and its native library as Android needs it."""

import re
import sys

import pytest

from halfhash import export
from halfhash.export._forms import android
from tests.export.drivers import ANDROID_HEADERS, STRICT
from tests.support import missing, program, run
from tests.wrappers.android.app import MODULES, java, tool

SECOND, POSTERS = MODULES["object"][0], MODULES["posters"][0]
# zig has no libc for Android. This is all of the stand-in, so any other need fails to link.
LIBC = "getauxval", "malloc", "calloc", "free", "memcpy", "memset"


def assert_fit_for_android(library):
    """Gives the library's undefined symbols."""
    text = run(program("readelf"), "--wide", "--segments", "--dyn-syms", library).decode()
    assert set(re.findall(r"^ +LOAD .* (\S+)$", text, re.MULTILINE)) == {"0x4000"}
    symbols = re.findall(r" GLOBAL +\w+ +(\w+) (\w+)", text)
    exported = {name for place, name in symbols if place != "UND"}
    assert {name.rpartition("_")[0] for name in exported - {"JNI_OnLoad"}} == {
        "Java_org_my_1app_v_11_halfhash_1sift_1256_Native"
    }
    return {name for place, name in symbols if place == "UND"}


@pytest.mark.slow
def test_cmake_aligns_to_16_kb_and_exports_only_the_natives(app):
    assert_fit_for_android(app / "libhalfhash_sift_256.so")


@pytest.mark.slow
def test_the_arm64_library_gives_the_golden_vectors_under_emulation(app, tmp_path):
    if not (ANDROID_HEADERS / "jni.h").exists():
        missing("android-libnativehelper-dev is not installed")
    jvm = tool("arm64/usr/lib/jvm/java-17-openjdk-arm64/bin/java")
    (tmp_path / "stdlib.h").write_text("void *malloc(unsigned long);\nvoid free(void *);\n")
    (tmp_path / "libc.c").write_text("".join(f"void {name}(void) {{}}\n" for name in LIBC))
    flags = "-target aarch64-linux-android -O2 -g0 -nostdlib -shared -fPIC -fno-stack-protector"
    cc = sys.executable, "-m", "ziglang", "cc", *flags.split()
    # By this name, the emulated JVM's own C library takes the stand-in's place.
    run(*cc, "-ffreestanding", "libc.c", "-Wl,-soname,libc.so.6", "-o", "stub.so", cwd=tmp_path)
    library = tmp_path / "libhalfhash_sift_256.so"
    run(
        *(*cc, *STRICT, "-fhosted", "-fvisibility=hidden", "-isystem", ANDROID_HEADERS, "-I."),
        *(app / "sift_256/src/main/cpp").glob("*.c"),
        *("stub.so", "-Wl,-z,max-page-size=16384", "-Wl,-z,defs", "-o", library),
        cwd=tmp_path,
    )
    assert {"getauxval", "malloc", "free"} <= assert_fit_for_android(library) <= set(LIBC)
    # Armv8.0 has no dot product, so a stray use of it would stop the run.
    qemu = program("qemu-aarch64"), "-cpu", "cortex-a53", "-L", tool("arm64")
    printed = java(app, "Golden", libraries=tmp_path, launcher=[*qemu, jvm, "-Xint"])
    assert printed == ["aarch64 neon"]


def test_a_models_module_needs_none_of_androids_classes(project):
    sources = list((project / "sift_256").rglob("*.java"))
    assert sources
    assert not [source for source in sources if "import android" in source.read_text()]


def test_exporting_again_leaves_nothing_stale_for_gradle_to_build(tmp_path):
    export.write(POSTERS, tmp_path / "again", to="android", name="old", package="org.old")
    for folder in "again", "fresh":
        export.write(SECOND, tmp_path / folder, to="android", name="next")
    again, fresh = ({p.name for p in (tmp_path / f).rglob("*.*")} for f in ("again", "fresh"))
    assert again == fresh


def test_a_file_that_java_cannot_map_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(android, "_MAX_ASSET_BYTES", 1000)
    with pytest.raises(ValueError, match="2 GiB"):
        export.write(POSTERS, tmp_path / "posters", to="android")
    assert not list(tmp_path.iterdir())


def test_gradle_names_what_is_there(project):
    module = project / "sift_256"
    gradle = (module / "build.gradle.kts").read_text()
    cmake, rules = (re.search(rf'{call}\("(.*)"\)', gradle)[1] for call in (" file", "Files"))
    assert (module / cmake).is_file()
    assert (module / rules).is_file()


@pytest.mark.parametrize(
    "package",
    [
        *("", "a..b", ".a", "a.", "com.3d", "com.my-app", "com.é", "a.b\n", "../a", 'a"; exit(1)'),
        *("com.native.app", "com.null", "com._", "java.util", "kotlin"),
    ],
)
def test_a_package_that_java_cannot_take_is_refused(tmp_path, package):
    with pytest.raises(ValueError, match="The package"):
        export.write(SECOND, tmp_path / "module", to="android", package=package)
    assert not list(tmp_path.iterdir())


def test_kotlins_keywords_are_quoted_in_its_import_alone(tmp_path):
    export.write(SECOND, tmp_path, to="android", name="sift", package="in.co.fun.inner")
    assert "import `in`.co.`fun`.inner.SiftEncoder\n" in (tmp_path / "README.md").read_text()
    assert "package in.co.fun.inner;" in next(tmp_path.rglob("SiftEncoder.java")).read_text()
