"""Open a file of any of halfhash's kinds."""

from collections.abc import Callable

from halfhash._files import StrPath
from halfhash.bindings._format.magic import kind_of_file
from halfhash.bindings._gallery import Gallery
from halfhash.bindings._index import Index
from halfhash.bindings._model import Model, bundled_names, load

Saved = Model | Index | Gallery

_LOADERS: dict[str, Callable[[StrPath], Saved]] = {
    "model": load,
    "index": Index.load,
    "gallery": Gallery.load,
}


def load_any(path: StrPath) -> Saved:
    """Anything that is no other kind goes to `load`, which says what is wrong with it."""
    kind = None if path in bundled_names() else kind_of_file(path)
    return _LOADERS[kind or "model"](path)
