"""Model, Index and Gallery from Java and Kotlin. Gradle is not run."""

import json
import os
import re

import numpy as np
import pytest

import halfhash
from tests.export.packages import snippet
from tests.golden.record_wrappers import FRAME
from tests.support import program, run
from tests.wrappers.android.app import GOLDEN, HERE, MODULES, java, tool

pytestmark = pytest.mark.slow
HELD = {name: held for name, (held, _) in MODULES.items()}
VECTORS = json.loads((GOLDEN / "wrappers.json").read_text())


def assert_golden(printed):
    assert [line.split()[1:] for line in printed] == [[HELD["sift_256"].kernel]]


def test_java_gives_the_golden_vectors(app):
    assert_golden(java(app, "Golden"))


@pytest.mark.parametrize(
    "methods",
    [
        "badArguments badFiles",
        "newContents ratioRounding immutableResults",
        "useAfterClose closeDuringCalls",
        "droppedObjects",
        "assets",
    ],
)
def test_the_library_behaves(app, methods):
    assert java(app, "Behaviour", *methods.split()) == []


def test_the_rules_keep_what_jni_needs_from_a_shrinker(app):
    base = tool("kotlin/lib/jvm/jmods/java.base.jmod")  # ProGuard 6 reads no JDK after 13.
    rules = [
        "-injars classes(org/my_app/v_1/Sift256*,**/halfhash_sift_256/*,Golden*,Vectors*)",
        f"-outjars shrunk.jar -libraryjars {base}(!**.jar;!module-info.class)",
        "-include sift_256/consumer-rules.pro -printmapping mapping.txt",
        "-keep class Golden { public static void main(java.lang.String[]); }",
        # Android's default rules have this one.
        "-keepclassmembers enum * { public static **[] values(); }",
    ]
    (app / "app.pro").write_text("\n".join(rules))
    run(program("proguard"), "@app.pro", cwd=app)
    assert re.search(r"\.Gallery -> \S+\.[a-z]:", (app / "mapping.txt").read_text())
    assert_golden(java(app, "Golden", classes="shrunk.jar"))


@pytest.fixture(scope="module")
def kotlin(app):
    """Runs Idioms.kt, or the lines of a module's README."""
    for name in MODULES:
        imports, lines = snippet(app / name / "README.md", "kotlin").split("\n\n")
        (app / f"Use_{name}.kt").write_text(f"{imports}\nfun main() {{\n{lines}}}\n")
    sources = *app.glob("*.kt"), *HERE.rglob("*.kt")
    options = "-J-XX:TieredStopAtLevel=1", "-Werror", "-include-runtime", "-cp", "classes"
    run(tool("kotlin/libexec/kotlin/bin/kotlinc"), *options, *sources, "-d", "kotlin.jar", cwd=app)
    return lambda name: java(app, f"{name}Kt", classes=f"kotlin.jar{os.pathsep}classes")


def test_kotlin_gives_the_golden_vectors(kotlin):
    assert kotlin("Idioms") == []


def table(lines):
    return np.array([line.split() for line in lines], float)


def test_a_models_readme_matches_rows(kotlin):
    codes = HELD["sift_256"].encode((np.arange(384) ** 2 % 251).reshape(3, 128).astype("f4"))
    expected = np.c_[halfhash.match(codes, codes[1:], return_distances=True)]
    assert table(kotlin("Use_sift_256")).tolist() == expected.tolist() != []


def test_a_pixel_models_readme_matches_a_frame(kotlin):
    model = HELD["model"]
    found = halfhash.extract(np.rot90(FRAME, -1), model, 1000)
    earlier = np.frombuffer(bytes.fromhex(VECTORS["match"]["database"]), np.uint8)
    query, index = halfhash.match(found.codes, earlier.reshape(-1, model.n_bytes)).T
    assert len(query) > 10
    np.testing.assert_allclose(
        table(kotlin("Use_model")), np.c_[found.points[query, 0], index], 1e-6
    )


def test_an_indexs_readme_searches_it(kotlin):
    code = np.frombuffer(bytes.fromhex(VECTORS["search"][0]["codes"]), np.uint8).reshape(3, -1)
    rows = np.float32(VECTORS["search"][1]["rows"]).reshape(3, -1)
    found = {"codes": HELD["codes"].search_codes(code, 5), "index": HELD["index"].search(rows, 5)}
    for name, (distances, ids) in found.items():
        expected = [f"{id_} {float(far)}" for id_, far in zip(ids[0], distances[0], strict=True)]
        assert kotlin(f"Use_{name}") == expected


def test_a_gallerys_readme_finds_its_pictures(kotlin):
    printed = [line.partition(" [") for line in kotlin("Use_posters")]
    assert [(name, json.loads("[" + corners)) for name, _, corners in printed] == [
        (seen["name"], pytest.approx(seen["corners"], abs=0.1))
        for seen in VECTORS["find"][1]["sightings"]
    ]
