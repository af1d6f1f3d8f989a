"""The forms of an index or a gallery: its file alone, or inside a C package."""

import zlib

import numpy as np

from halfhash._files import StrPath, write_bytes
from halfhash.export._blob import takes_pixels
from halfhash.export._contents import Contents
from halfhash.export._folders import write_folder
from halfhash.export._forms.names import check_package_name
from halfhash.export._runtime import OS_HEADER, joined_header, joined_source, with_prefix
from halfhash.export._templates import render


def write_blob(contents: Contents, path: StrPath, name: str) -> None:
    write_bytes(path, contents.blob)


def write_c(contents: Contents, path: StrPath, name: str) -> None:
    names = {"name": name, "NAME": name.upper()}
    code = amalgamate_saved(contents, name)
    model = contents.model
    note = render(
        f"{contents.kind}/README.md.j2",
        model=model,
        takes_pixels=model is not None and takes_pixels(model._spec),
        **names,
        **contents.values,
    )
    write_folder(
        path, {"CMakeLists.txt": render("c/CMakeLists.txt.j2", **names), "README.md": note, **code}
    )


def amalgamate_saved(contents: Contents, name: str) -> dict[str, bytes]:
    """`name.h` and `name.c`, which also offer all that the package of its model would."""
    check_package_name(name)
    blob, model = contents.blob, contents.model
    if contents.why_not_source:
        raise ValueError(
            f"{contents.why_not_source} Export it as a blob, which the runtime opens in "
            f"place with halfhash_{contents.kind}_open."
        )
    values = {"kind": contents.kind, "model": model, "blob_size": len(blob), **contents.values}
    header = render(
        "amalgamation/saved.h.j2",
        runtime=joined_header(contents.modules),
        checksum=zlib.crc32(blob),
        memory=contents.encoder_memory,
        **values,
    )
    source = render(
        "amalgamation/saved.c.j2",
        runtime=joined_source(name, contents.modules),
        os_header=OS_HEADER,
        blob=np.frombuffer(blob, np.uint8),
        model_offset=model and blob.index(model.to_bytes()),
        half_only=contents.is_half_only,
        **values,
    )
    return {f"{name}.h": with_prefix(header, name), f"{name}.c": with_prefix(source, name)}
