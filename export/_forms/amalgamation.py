"""The runtime and one file as a header and a source file, on which every package rests."""

import zlib
from collections.abc import Sequence

import numpy as np

from halfhash.bindings import Model
from halfhash.export._blob import blob_of, is_half_only, memory_expression
from halfhash.export._contents import Contents
from halfhash.export._forms.names import check_package_name
from halfhash.export._runtime import (
    OS_HEADER,
    joined_header,
    joined_source,
    modules_for,
    with_prefix,
)
from halfhash.export._templates import render


def amalgamate(
    held: Model | Contents | None,
    name: str,
    *,
    every_kind: bool = False,
    modules: Sequence[str] = (),
) -> dict[str, bytes]:
    """`name.h` and `name.c`, with the file embedded. With None they hold the runtime alone.

    A HALF model leaves the other kinds of bit out, unless `every_kind`. `modules` must hold "core"
    and "encode", and every module that another one calls. The default is those that the file needs.
    """
    check_package_name(name)
    if held is None:
        header = joined_header(modules).encode()
        source = _source("runtime", name, modules, half_only=not every_kind)
    elif isinstance(held, Model):
        header, source = _with_model(held, name, every_kind, modules or modules_for(held._spec))
    else:
        header, source = _with_contents(held, name, every_kind, modules or held.modules)
    return {f"{name}.h": with_prefix(header, name), f"{name}.c": with_prefix(source, name)}


def _with_model(
    model: Model, name: str, every_kind: bool, modules: Sequence[str]
) -> tuple[bytes, bytes]:
    half_only, blob = not every_kind and is_half_only(model._spec), blob_of(model._spec)
    header = render(
        "amalgamation/model.h.j2",
        model=model,
        runtime=joined_header(modules),
        blob_size=blob.size,
        memory=memory_expression(model._spec, half_only),
    )
    return header, _source("model", name, modules, half_only=half_only, blob=blob)


def _with_contents(
    contents: Contents, name: str, every_kind: bool, modules: Sequence[str]
) -> tuple[bytes, bytes]:
    """These also offer all that the package of its model would."""
    blob, model = contents.blob, contents.model
    if contents.why_not_source:
        raise ValueError(
            f"{contents.why_not_source} Export it as a blob, which the runtime opens in "
            f"place with halfhash_{contents.kind}_open."
        )
    half_only = not every_kind and contents.is_half_only
    values = {"kind": contents.kind, "model": model, "blob_size": len(blob), **contents.values}
    header = render(
        "amalgamation/saved.h.j2",
        runtime=joined_header(modules),
        checksum=zlib.crc32(blob),
        memory=model and memory_expression(model._spec, half_only),
        **values,
    )
    values |= {
        "blob": np.frombuffer(blob, np.uint8),
        "model_offset": model and blob.index(model.to_bytes()),
    }
    return header, _source("saved", name, modules, half_only=half_only, **values)


def _source(template: str, name: str, modules: Sequence[str], **values: object) -> bytes:
    runtime = joined_source(name, modules)
    return render(f"amalgamation/{template}.c.j2", runtime=runtime, os_header=OS_HEADER, **values)
