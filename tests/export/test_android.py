"""The Android module's own CMake, JNI and Java, on the desktop JDK. Gradle is not run."""

import json
import re
import sys
from collections import defaultdict
from pathlib import Path

import numpy as np
import pytest

import halfhash
from halfhash import export
from tests.export.drivers import ANDROID_HEADERS, STRICT
from tests.support import missing, oracle, program, run
from tests.support.models import DTYPES, MAKERS, byte_rows, half_model, related_codes

MODELS = {"embedded": halfhash.load("sift-256")} | {k: make(128, 57) for k, make in MAKERS.items()}
SECOND = half_model(128, 9, seed=1)
ROWS = {dtype: byte_rows(dtype, 21, 128) for dtype in DTYPES}
MANY = byte_rows("uint8", 2500, 128)
A, B = related_codes(40, 50, 32)


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder = tmp_path_factory.mktemp("android")
    export.write(MODELS["embedded"], folder / "sift_256", to="android", package="org.my_app.v_1")
    export.write(SECOND, folder / "object", to="android")
    return folder


@pytest.fixture(scope="module")
def printed(project):
    """For each of the driver's labels, all that it printed."""
    cmake, java, javac = program("cmake"), program("java"), program("javac")
    (project / "CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.16)\nproject(app C)\n"
        "add_subdirectory(sift_256/src/main/cpp)\nadd_subdirectory(object/src/main/cpp)\n"
        # The vector kernels take seconds to compile, and once is enough.
        "target_compile_definitions(halfhash_object PRIVATE HALFHASH_PORTABLE)\n"
    )
    options = [
        f"-DJAVA_HOME={Path(javac).resolve().parents[1]}",
        f"-DCMAKE_LIBRARY_OUTPUT_DIRECTORY={project}",
        f"-DCMAKE_C_FLAGS={' '.join(STRICT)}",
    ]
    run(cmake, "-S", project, "-B", project / "build", *options)
    run(cmake, "--build", project / "build", "--parallel", 2)
    sources = [*project.rglob("*.java"), Path(__file__).with_name("AndroidDriver.java")]
    run(javac, "--release", 11, "-Xlint:all", "-Werror", "-d", project, *sources)

    for name, values in (ROWS | {"many": MANY, "a": A, "b": B}).items():
        values.astype(values.dtype.newbyteorder("<")).tofile(project / name)
    for kind in MAKERS:
        MODELS[kind].save(project / f"{kind}.hhm")
    pool = "-Djava.util.concurrent.ForkJoinPool.common.parallelism=4"
    flags = "-Xcheck:jni", f"-Djava.library.path={project}", pool, "-cp", project
    results = defaultdict(list)
    for line in run(java, *flags, "AndroidDriver", *MAKERS, cwd=project).decode().splitlines():
        label, tab, result = line.partition("\t")
        assert tab, f"-Xcheck:jni complains: {line}"
        results[label].append(result)
    return dict(results)


def agreed(results):
    """The value that every way of asking gave."""
    assert len(set(results)) == 1
    return json.loads(results[0])


def codes(results, model):
    return np.array(agreed(results), np.int8).view(np.uint8).reshape(-1, model.n_bytes)


@pytest.mark.slow
@pytest.mark.parametrize("name", MODELS)
def test_every_array_and_buffer_gives_pythons_codes(printed, name):
    model = MODELS[name]
    *sizes, fingerprint = agreed(printed[f"{name} facts"])
    assert sizes == [model.n_features, model.n_bits, model.n_bytes]
    assert fingerprint % 2**64 == model.fingerprint
    for dtype, rows in ROWS.items():
        oracle.assert_agrees(model._spec, rows, codes(printed[f"{name} {dtype}"], model))


@pytest.mark.slow
def test_the_kernel_is_the_one_that_python_picks(printed):
    assert printed["kernel"] == [MODELS["embedded"].kernel]


@pytest.mark.slow
def test_two_modules_live_in_one_app(printed):
    found = codes(printed["second module"], SECOND)
    np.testing.assert_array_equal(found, SECOND.encode(ROWS["uint8"]))


@pytest.mark.slow
def test_threads_share_an_encoder_while_others_are_collected(printed):
    assert len(printed["threads"]) == 8
    model = MODELS["int8"]
    np.testing.assert_array_equal(codes(printed["threads"], model), model.encode(MANY))


@pytest.mark.slow
def test_search_gives_pythons_hits(printed):
    assert agreed(printed["knn"]) == oracle.knn(A, B, 3)
    assert agreed(printed["padded"]) == oracle.knn(A, B[:1], 2)
    assert agreed(printed["loose"]) == oracle.match(A, B, 0, 30, False)
    assert agreed(printed["strict"]) == oracle.match(A, B, 300, 256, False)
    assert agreed(printed["match"]) == oracle.match(A, B, 800, 256, True) != []
    assert [hit[:2] for hit in agreed(printed["match"])] == halfhash.match(A, B).tolist()
    assert agreed(printed["empty"]) == []


@pytest.mark.slow
@pytest.mark.parametrize(
    ("label", "words"),
    [
        ("nan", "Row 19001 holds NaN"),
        ("infinity", "Row 2 holds NaN or infinity"),
        ("short row", "rows is 127, .* 128 features"),
        ("short buffer", "rows is 255, .* 128 features"),
        ("short query", "queries is 31, .* 32 bytes"),
        ("long database", "database is 33, .* 32 bytes"),
        ("no k", "k is 0"),
        ("huge k", "too long for an array"),
        ("ratio", "ratio is NaN"),
        ("distance", "maxDistance is -1"),
        ("no blob", "empty"),
        ("other file", "not a halfhash model"),
        ("cut blob", "cut short"),
        ("flipped blob", "checksum"),
    ],
)
def test_a_bad_argument_says_why(printed, label, words):
    assert re.match(f"IllegalArgumentException: .*{words}", printed[label][0])


@pytest.mark.slow
def test_null_and_a_bad_index_throw_as_java_does(printed):
    assert printed["null"][0].startswith("NullPointerException")
    assert printed["past the hits"][0].startswith("IndexOutOfBoundsException")


def assert_fit_for_android(library):
    """Gives the library's undefined symbols."""
    text = run(program("readelf"), "--wide", "--segments", "--dyn-syms", library).decode()
    assert set(re.findall(r"^ +LOAD .* (\S+)$", text, re.MULTILINE)) == {"0x4000"}
    symbols = re.findall(r" GLOBAL +\w+ +(\w+) (\w+)", text)
    exported = {name for place, name in symbols if place != "UND"}
    assert {name.rpartition("_")[0] for name in exported} == {
        "Java_org_my_1app_v_11_Sift256Encoder"
    }
    return {name for place, name in symbols if place == "UND"}


@pytest.mark.slow
def test_cmake_aligns_to_16_kb_and_exports_only_the_natives(project, printed):
    assert_fit_for_android(project / "libhalfhash_sift_256.so")


@pytest.mark.slow
def test_the_arm64_library_needs_only_getauxval(project, tmp_path):
    if not (ANDROID_HEADERS / "jni.h").exists():
        missing("android-libnativehelper-dev is not installed")
    # zig has no libc for Android. This one has a single function, so any other need fails to link.
    declaration = "unsigned long getauxval(unsigned long type)"
    (tmp_path / "sys").mkdir()
    (tmp_path / "sys/auxv.h").write_text(f"#define AT_HWCAP 16\n{declaration};\n")
    (tmp_path / "libc.c").write_text(f"{declaration} {{ return type; }}\n")
    flags = "-target aarch64-linux-android -O2 -g0 -ffreestanding -nostdlib -shared -fPIC"
    cc = sys.executable, "-m", "ziglang", "cc", *flags.split(), "-fno-stack-protector"
    run(*cc, "libc.c", "-o", "libbionic.so", cwd=tmp_path)
    run(
        *(*cc, *STRICT, "-fvisibility=hidden", "-isystem", ANDROID_HEADERS, "-I."),
        *(project / "sift_256/src/main/cpp").glob("*.c"),
        *("libbionic.so", "-Wl,-z,max-page-size=16384", "-Wl,-z,defs", "-o", "libsift.so"),
        cwd=tmp_path,
    )
    assert assert_fit_for_android(tmp_path / "libsift.so") == {"getauxval"}


def test_gradle_and_proguard_name_what_is_there(project):
    module = project / "sift_256"
    gradle = (module / "build.gradle.kts").read_text()
    cmake, rules = (re.search(rf'{call}\("(.*)"\)', gradle)[1] for call in (" file", "Files"))
    assert (module / cmake).is_file()
    kept = re.search(r"-keep class (\S+)", (module / rules).read_text())[1]
    assert (module / "src/main/java" / f"{kept.replace('.', '/')}.java").is_file()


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
    assert "package in.co.fun.inner;" in next(tmp_path.rglob("*.java")).read_text()
