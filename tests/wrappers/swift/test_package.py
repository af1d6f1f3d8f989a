"""The Swift package's files. `make test-swift` builds and runs them."""

import re

import numpy as np
import pytest

import halfhash
from halfhash import export
from tests.wrappers.swift.run import GOLDEN


def texts(folder, pattern):
    return "".join(file.read_text() for file in sorted(folder.rglob(pattern)))


@pytest.mark.parametrize(
    ("kind", "load", "file"),
    [
        ("Model", halfhash.load, "half.hhm"),
        ("Index", halfhash.Index.load, "codes.hhi"),
        ("Gallery", halfhash.Gallery.load, "pictures.hhg"),
    ],
)
def test_the_manifest_the_swift_and_the_c_agree(tmp_path, kind, load, file):
    export.write(load(GOLDEN / file), tmp_path, to="swiftpm", name="my_set")
    manifest, swift = (
        (tmp_path / "Package.swift").read_text(),
        texts(tmp_path / "Sources", "*.swift"),
    )
    modules = {"my_set", "HalfhashMySet"}
    assert {folder.name for folder in (tmp_path / "Sources").iterdir()} == modules
    for part in "library", "target":
        assert set(re.findall(rf'\.{part}\(name: "(\w+)"', manifest)) == modules
    assert "unsafeFlags" not in manifest
    assert set(re.findall(r"^import `?(\w+)", swift, re.M)) == {"Foundation", "CoreVideo", "my_set"}

    c_name = re.compile(r"\b(?:my_set|MY_SET|halfhash|HALFHASH)_\w+")
    assert {"my_set_object_find"} < set(c_name.findall(swift))
    assert set(c_name.findall(swift)) <= set(c_name.findall(texts(tmp_path, "*.h")))
    assert f"func embedded() throws -> {kind}" in swift
    assert f"try {kind}.embedded()" in (tmp_path / "README.md").read_text()


def test_an_index_too_large_for_c_is_a_resource(tmp_path):
    index = halfhash.Index(n_bytes=512)
    index.add_codes(np.zeros((1, 512), np.uint8).repeat(33_000, axis=0))
    export.write(index, tmp_path, to="swiftpm", name="notes")
    (name,) = re.findall(r'\.copy\("(.+?)"\)', (tmp_path / "Package.swift").read_text())
    resource = (tmp_path / "Sources" / "HalfhashNotes" / name).read_bytes()
    assert resource == index.to_bytes()
    assert len(texts(tmp_path, "*.c")) < 2 << 20 < 16 << 20 < len(resource)


def test_exporting_another_kind_of_file_leaves_nothing_of_the_last(tmp_path):
    model, gallery = halfhash.load("sift-64"), halfhash.Gallery.load(GOLDEN / "pictures.hhg")
    for folder, saved in ("used", gallery), ("used", model), ("new", model):
        export.write(saved, tmp_path / folder, to="swiftpm", name="app")
    used, new = (
        {file.relative_to(folder) for file in folder.rglob("*")}
        for folder in (tmp_path / "used", tmp_path / "new")
    )
    assert used == new
