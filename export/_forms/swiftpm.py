"""The Swift package: a C module of the package's name, and a Swift module over it."""

from pathlib import Path

from halfhash._files import StrPath
from halfhash.bindings import Model
from halfhash.export._blob import takes_pixels
from halfhash.export._contents import Contents, kind_of
from halfhash.export._folders import write_folder
from halfhash.export._forms.amalgamation import amalgamate
from halfhash.export._runtime import LIBRARY_MODULES, with_prefix
from halfhash.export._templates import render

_SOURCES = Path(__file__).parents[1] / "wrappers" / "swift"


def write_swiftpm(held: Model | Contents, path: StrPath, name: str) -> None:
    # A suffix such as "Kit" would turn the names "Map" and "Store" into Apple's frameworks.
    module = "Halfhash" + "".join(word[0].upper() + word[1:] for word in name.split("_"))
    c_target, swift_target = f"Sources/{name}", f"Sources/{module}"
    model = held if isinstance(held, Model) else held.model
    values = {
        "name": name,
        "NAME": name.upper(),
        "module": module,
        "kind": kind_of(held),
        "model": model,
        "takes_pixels": model is not None and takes_pixels(model._spec),
    }
    # A model is part of the C module's API. The others may be too large for a compiler.
    if isinstance(held, Model):
        code = amalgamate(held, name, every_kind=True, modules=LIBRARY_MODULES)
        files = {f"{c_target}/include/{name}_embedded.h": render("swiftpm/embedded.h.j2", **values)}
    else:
        code = amalgamate(None, name, every_kind=True, modules=LIBRARY_MODULES)
        resource = f"embedded.hh{held.kind[0]}"
        values |= {"resource": resource, **held.values}
        files = {f"{swift_target}/{resource}": held.blob}

    files[f"{c_target}/include/{name}.h"] = code[f"{name}.h"]
    files[f"{c_target}/{name}.c"] = code[f"{name}.c"]
    for file in (
        "Package.swift",
        "README.md",
        f"{c_target}/include/module.modulemap",
        f"{swift_target}/Embedded.swift",
    ):
        files[file] = render(f"swiftpm/{Path(file).name}.j2", **values)
    for source in sorted(_SOURCES.glob("*.swift")):
        # The backticks let a name be one of Swift's keywords.
        text = source.read_bytes().replace(b"import CRuntime", f"import `{name}`".encode())
        files[f"{swift_target}/{source.name}"] = with_prefix(text, name)
    write_folder(path, files, prune="Sources")
