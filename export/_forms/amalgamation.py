"""The runtime and one model as a header and a source file, on which every package rests."""

from collections.abc import Sequence

from halfhash.bindings import Model
from halfhash.export._blob import blob_of, is_half_only, memory_expression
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
    model: Model, name: str, *, every_kind: bool = False, modules: Sequence[str] | None = None
) -> dict[str, bytes]:
    """`name.h` and `name.c`. A HALF model leaves the other kinds out, unless `every_kind`.

    `modules` must hold "core" and "encode", and every module that another one calls. The default
    is those that the model needs.
    """
    check_package_name(name)
    spec = model._spec
    modules = modules or modules_for(spec)
    half_only = not every_kind and is_half_only(spec)
    blob = blob_of(spec)
    header = render(
        "amalgamation/model.h.j2",
        model=model,
        runtime=joined_header(modules),
        blob_size=blob.size,
        memory=memory_expression(spec, half_only),
    )
    source = render(
        "amalgamation/model.c.j2",
        runtime=joined_source(name, modules),
        os_header=OS_HEADER,
        blob=blob,
        half_only=half_only,
    )
    return {f"{name}.h": with_prefix(header, name), f"{name}.c": with_prefix(source, name)}
