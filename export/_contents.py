"""An index or a gallery as a package sees it: its file, and what it needs of a build."""

from dataclasses import dataclass
from typing import Any

from halfhash.bindings import Gallery, Index, Model, gallery_memory, index_memory
from halfhash.export._blob import blob_of, is_half_only, memory_expression
from halfhash.export._runtime import GALLERY_MODULES, INDEX_MODULES, ROW_MODULES, modules_for

# For a target whose pointers are wider than this machine's.
_SPARE_BYTES = 256
# A compiler takes over a hundred bytes of memory for each byte of an array.
_MAX_EMBEDDED_BYTES = 16 << 20


@dataclass(frozen=True)
class Contents:
    kind: str  # also the folder of its templates
    blob: bytes
    model: Model | None  # The blob holds its file.
    modules: tuple[str, ...]
    values: dict[str, Any]  # for those templates

    @property
    def is_half_only(self) -> bool:
        return self.model is None or is_half_only(self.model._spec)

    @property
    def encoder_memory(self) -> str | None:
        model = self.model
        return None if model is None else memory_expression(model._spec, self.is_half_only)

    @property
    def why_not_source(self) -> str | None:
        """The reason, if the file is too large to be an array in C."""
        if len(self.blob) <= _MAX_EMBEDDED_BYTES:
            return None
        return (
            f"The {self.kind} takes {len(self.blob):,} bytes, and C source can hold "
            f"{_MAX_EMBEDDED_BYTES >> 20} MiB."
        )


def kind_of(held: Model | Contents) -> str:
    return "model" if isinstance(held, Model) else held.kind


def file_of(held: Model | Contents) -> bytes:
    """As a device gets it. A model's leaves out the record of its training."""
    return blob_of(held._spec).tobytes() if isinstance(held, Model) else held.blob


def contents_of(saved: Index | Gallery) -> Contents:
    saved.check()  # A device opens the file without reading it all.
    return _of_index(saved) if isinstance(saved, Index) else _of_gallery(saved)


def _of_gallery(gallery: Gallery) -> Contents:
    blob = gallery.to_bytes()
    sizes = {key: size + _SPARE_BYTES for key, size in gallery_memory(blob)._asdict().items()}
    values = {"n_pictures": len(gallery), "sizes": sizes}
    return Contents("gallery", blob, gallery.model, GALLERY_MODULES, values)


def _of_index(index: Index) -> Contents:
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
