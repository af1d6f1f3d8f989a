"""The npm package."""

import re
from pathlib import Path

from halfhash._files import StrPath
from halfhash.bindings import Model
from halfhash.export._blob import takes_pixels
from halfhash.export._contents import Contents, file_of, kind_of
from halfhash.export._cross.web import web_module
from halfhash.export._folders import check_folder, write_folder
from halfhash.export._forms.names import check_npm_name
from halfhash.export._templates import render

_LIBRARY = Path(__file__).parent.parent / "wrappers" / "js"
_GENERATED = "package.json", "index.js", "index.d.ts", "README.md"
# A space is kept only between words. So the library has no space or quote in a regular expression.
_STRING_OR_SPARE = re.compile(r'("[^"\n]*"|`[^`]*`)|//.*|(?<!\w) +| +(?!\w)')


def write_npm(held: Model | Contents, path: StrPath, name: str) -> None:
    check_npm_name(name)
    check_folder(Path(path))
    write_folder(path, npm_files(held, name))


def npm_files(held: Model | Contents, name: str) -> dict[str, bytes]:
    kind, model = kind_of(held), held if isinstance(held, Model) else held.model
    file = f"embedded.hh{kind[0]}"
    values = {
        "name": name.lower(),  # npm takes no capitals.
        "kind": kind,
        "type": kind.title(),
        "file": file,
        "model": model,
        "takes_pixels": model is not None and takes_pixels(model._spec),
    }
    return {
        **{path: render(f"npm/{path}.j2", **values) for path in _GENERATED},
        **{source.name: _stripped(source) for source in sorted(_LIBRARY.glob("*.js"))},
        "halfhash.d.ts": (_LIBRARY / "halfhash.d.ts").read_bytes(),
        "halfhash.wasm": web_module(_LIBRARY / "allocator.c"),
        file: file_of(held),
    }


def _stripped(source: Path) -> bytes:
    """Without comments and needless spaces. Lines keep their numbers, for stack traces."""
    return _STRING_OR_SPARE.sub(r"\1", source.read_text("ascii")).encode()
