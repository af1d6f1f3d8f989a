"""The Swift package."""

from halfhash._files import StrPath
from halfhash.bindings import Model
from halfhash.export._folders import write_folder
from halfhash.export._forms.amalgamation import amalgamate
from halfhash.export._forms.packages import render_files


def write_swiftpm(model: Model, path: StrPath, name: str) -> None:
    target, code = f"Sources/{name}", amalgamate(model, name)
    paths = ["Package.swift", "README.md", f"{target}/include/module.modulemap"]
    files = render_files("swiftpm", paths, model, name)
    files[f"{target}/include/{name}.h"] = code[f"{name}.h"]
    files[f"{target}/{name}.c"] = code[f"{name}.c"]
    write_folder(path, files)
