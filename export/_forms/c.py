"""The C package, which is a CMake target and an ESP-IDF component."""

from halfhash._files import StrPath
from halfhash.bindings import Model
from halfhash.export._blob import takes_pixels
from halfhash.export._contents import Contents, kind_of
from halfhash.export._folders import write_folder
from halfhash.export._forms.amalgamation import amalgamate
from halfhash.export._forms.packages import render_files
from halfhash.export._templates import render


def write_c(held: Model | Contents, path: StrPath, name: str) -> None:
    names = {"name": name, "NAME": name.upper()}
    files = amalgamate(held, name)
    for file in "CMakeLists.txt", "idf_component.yml":
        files[file] = render(f"c/{file}.j2", kind=kind_of(held), **names)
    if isinstance(held, Model):
        files |= render_files("c", ["README.md"], held, name)
    else:
        files["README.md"] = render(
            f"{held.kind}/README.md.j2",
            model=held.model,
            takes_pixels=held.model is not None and takes_pixels(held.model._spec),
            **names,
            **held.values,
        )
    write_folder(path, files)
