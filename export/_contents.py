"""An index as a package sees it: its file, and what it needs of a build.

Another kind of file needs a function here, and a folder of templates like `templates/index/`.
"""

from dataclasses import dataclass
from typing import Any

from halfhash.bindings import Index, Model, index_memory
from halfhash.export._runtime import INDEX_MODULES, ROW_MODULES, modules_for

# For a target whose pointers are wider than this machine's.
_SPARE_BYTES = 256


@dataclass(frozen=True)
class Contents:
    kind: str  # also the folder of its templates
    blob: bytes
    model: Model | None  # The blob holds its file.
    modules: tuple[str, ...]
    values: dict[str, Any]  # for those templates


def contents_of(index: Index) -> Contents:
    index.check()  # A device opens the file without reading it all.
    blob, model = index.to_bytes(), index.model
    memory = index_memory(blob)
    values = {
        "n_rows": len(index),
        "n_bytes": index.n_bytes,
        "metric": index.metric if model is not None and model._has_decoder else None,
        "open_memory": memory.open + _SPARE_BYTES,
        "search_memory": memory.search,
    }
    modules = ROW_MODULES if model is None else modules_for(model._spec)
    return Contents("index", blob, model, (*modules, *INDEX_MODULES), values)
