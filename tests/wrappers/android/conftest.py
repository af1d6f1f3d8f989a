"""One app of several modules, built by their own CMake files for the desktop JDK."""

import json
import shutil
import zipfile
from pathlib import Path

import pytest

import halfhash
from halfhash import export
from tests.export.drivers import STRICT
from tests.support import program, run
from tests.wrappers.android.app import GOLDEN, HERE, MODULES


@pytest.fixture(scope="package")
def project(tmp_path_factory):
    folder = tmp_path_factory.mktemp("android")
    for name, (held, package) in MODULES.items():
        export.write(held, folder / name, to="android", package=package)
    return folder


@pytest.fixture(scope="package")
def app(project):
    """The project, with its libraries, its classes and the files that the tests read."""
    cmake, javac = program("cmake"), program("javac")
    lines = ["cmake_minimum_required(VERSION 3.16)", "project(app C)"]
    lines += [f"add_subdirectory({name}/src/main/cpp)" for name in MODULES]
    # The vector kernels and the optimiser take seconds, and once is enough.
    lines += [
        f"target_compile_options(halfhash_{name} PRIVATE -DHALFHASH_PORTABLE -O0)"
        for name in list(MODULES)[1:]
    ]
    (project / "CMakeLists.txt").write_text("\n".join(lines))
    options = [
        f"-DJAVA_HOME={Path(javac).resolve().parents[1]}",
        f"-DCMAKE_LIBRARY_OUTPUT_DIRECTORY={project}",
        f"-DCMAKE_C_FLAGS={' '.join(STRICT)}",
    ]
    run(cmake, "-S", project, "-B", project / "build", *options)
    run(cmake, "--build", project / "build", "--parallel", 2)
    sources = [*project.rglob("*.java"), *HERE.rglob("*.java")]
    run(javac, "--release", 11, "-Xlint:all", "-Werror", "-d", project / "classes", *sources)

    for file in GOLDEN.glob("*.hh?"):
        shutil.copy(file, project)
    decoder = halfhash.Index.load(GOLDEN / "cosine.hhi").model
    halfhash.Index(decoder, metric="cosine").save(project / "empty_cosine.hhi")
    golden = json.loads((GOLDEN / "wrappers.json").read_text())
    (project / "golden.properties").write_text("".join(as_properties(golden)), "utf-8")
    for name, method in ("stored", zipfile.ZIP_STORED), ("compressed", zipfile.ZIP_DEFLATED):
        with zipfile.ZipFile(project / f"{name}.apk", "w", method) as apk:
            for asset in project.glob("*/src/main/assets/*"):
                apk.write(asset, f"assets/{asset.name}")
    zipfile.ZipFile(project / "empty.apk", "w").close()
    return project


def as_properties(value, key=""):
    """The JDK reads no JSON. A list of plain values becomes one line, with tabs between them."""
    if isinstance(value, list) and value and isinstance(value[0], dict):
        value = {"length": len(value), **dict(enumerate(value))}
    if isinstance(value, dict):
        for name, part in value.items():
            yield from as_properties(part, f"{key}{name}.")
    elif value is not None:
        text = "\t".join(map(str, value if isinstance(value, list) else [value]))
        yield key[:-1] + "=" + text.replace("\\", "\\\\") + "\n"
