"""The npm package as a user gets it: packed, installed elsewhere, and run by the real tools."""

import json
import os
import re
import shutil
from pathlib import Path

import numpy as np
import pytest

import halfhash
from tests.support import ROOT, program, run
from tests.support.web import run_with_chromium, tool, tools

pytestmark = pytest.mark.slow

HERE, GOLDEN = Path(__file__).parent, ROOT / "tests" / "golden"
VECTORS = json.loads((GOLDEN / "wrappers.json").read_text())
# For each package: its file, and what its README's lines print.
PACKAGES = {
    "pictures": ("pictures.hhg", VECTORS["find"][0]["sightings"][0]["name"]),
    "Pixels": ("pixels.hhm", "strength"),
    "rows": ("mixed.hhm", "query"),
    "notes": ("cosine.hhi", f"id: {VECTORS['search'][2]['nearest']['ids'][0]}n"),
    "codes": ("codes.hhi", f"id: {VECTORS['search'][0]['nearest']['ids'][0]}n"),
}


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    exported, folder = tmp_path_factory.mktemp("exported"), tmp_path_factory.mktemp("project")
    loaders = {"m": halfhash.load, "i": halfhash.Index.load, "g": halfhash.Gallery.load}
    for name, (file, _) in PACKAGES.items():
        halfhash.export.write(loaders[file[-1]](GOLDEN / file), exported / name, to="npm")
    (folder / "package.json").write_text('{"type": "module"}')
    run(program("npm"), "pack", *exported.iterdir(), cwd=folder)
    shutil.rmtree(exported)
    run(program("npm"), "install", "--offline", "--no-audit", *folder.glob("*.tgz"), cwd=folder)
    for source in (*HERE.glob("*.*s"), HERE / "index.html", GOLDEN / "frame.png"):
        shutil.copy(source, folder)
    return folder


def test_it_takes_under_100_kb_uncompressed_before_the_users_file(project):
    for name in PACKAGES:
        files = (project / "node_modules" / name.lower()).iterdir()
        assert 50_000 < sum(f.stat().st_size for f in files if f.stem != "embedded") < 100_000


def test_the_name_of_one_of_nodes_own_modules_is_refused(tmp_path):
    with pytest.raises(ValueError, match="'events' belongs to Node"):
        halfhash.export.write(halfhash.load("sift-64"), tmp_path / "events", to="npm")


def test_the_library_passes_its_own_tests_in_node(project):
    variables = os.environ | {"GOLDEN": str(GOLDEN)}
    printed = run(program("node"), "--expose-gc", "library.test.mjs", cwd=project, env=variables)
    assert re.search(r"\bpass [1-9]", printed.decode())


@pytest.mark.parametrize("name", PACKAGES)
def test_the_lines_of_the_readme_run(project, name):
    readme = (project / "node_modules" / name.lower() / "README.md").read_text()
    n_features = halfhash.load(GOLDEN / "mixed.hhm").n_features
    rows = VECTORS["search"][2]["rows"] if name == "notes" else [1, -1, 2] * n_features
    given = f"""
        const rows = Float32Array.from({rows});
        globalThis.codes = Buffer.from("{VECTORS["search"][0]["codes"]}", "hex");
        const image = {json.dumps(VECTORS["find"][0]["image"])};
        image.data = Buffer.from("{VECTORS["frame"]}", "base64");
    """
    script = project / f"{name}.mjs"
    script.write_text(given + re.search(r"```js\n(.*?)```", readme, re.DOTALL)[1])
    assert PACKAGES[name][1] in run(program("node"), script).decode()


@pytest.mark.parametrize(
    ("source", "libraries"),
    [("page.ts", "es2022,dom"), ("worker.ts", "es2022,webworker"), ("types.ts", "es2022")],
)
def test_the_types_hold_under_strict_rules(project, source, libraries):
    flags = "--strict", "--noEmit", "--skipDefaultLibCheck", "--module", "nodenext"
    run(tool("tsc"), *flags, "--lib", libraries, source, cwd=project)


def test_every_kind_of_image_is_read_in_chromium_by_way_of_vite(project):
    run(tool("vite"), "build", cwd=project)
    vite = (tools() / "node_modules/vite/dist/node/index.js").as_uri()
    built, served = json.loads(run_with_chromium("visit.mjs", vite, cwd=project))
    wanted = {one["name"]: one["corners"] for one in VECTORS["find"][0]["sightings"]}
    for result in built, served:
        assert result["errors"] == 2 * [
            "RangeError: The image has no pixels. Wait until it has loaded."
        ]
        assert result["seen"].pop("blank") == []
        assert len(result["seen"]) == 8
        for kind, seen in result["seen"].items():
            assert {one["name"] for one in seen} == set(wanted), kind
            for one in seen:
                corners = [value for point in one["corners"] for value in point.values()]
                # A video's colours are converted twice.
                margin = 2 if kind == "video" else 0.1
                np.testing.assert_allclose(corners, wanted[one["name"]], atol=margin)
