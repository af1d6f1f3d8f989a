"""The C runtime's files, and their text as one header and one source file for a package."""

import re
from collections.abc import Iterable
from pathlib import Path

from halfhash import encoder_c
from halfhash.bindings import Spec
from halfhash.export._blob import takes_pixels

RUNTIME = Path(encoder_c.__file__).resolve().parent
HEADERS = [*sorted(RUNTIME.glob("include/*.h")), RUNTIME / "objects" / "halfhash_objects.h"]
OS_HEADER = (RUNTIME / "hosted" / "halfhash_os.h").read_text("ascii")
# Each module is a file of src/. These encode rows and search codes, and these others take pixels.
ROW_MODULES = "core", "encode", "search"
PIXEL_MODULES = *ROW_MODULES, "keypoints"
INDEX_MODULES = "decode", "index"  # These follow either.
GALLERY_MODULES = *PIXEL_MODULES, *INDEX_MODULES, "geometry", "gallery"
ALL_MODULES = tuple(sorted(source.stem for source in RUNTIME.glob("src/*.c")))
# The JavaScript, Swift and Java libraries call "objects", which allocates and so is outside src/.
LIBRARY_MODULES = *ALL_MODULES, "objects"

_INCLUDE = re.compile(r'^#include "(.+)".*\n', re.MULTILINE)
# The two switches are the user's to define, and reach every package and header alike.
_PREFIX = re.compile(r"\b(?:halfhash_|HALFHASH_(?!(?:PORTABLE|SMALL)\b))")


def modules_for(spec: Spec) -> tuple[str, ...]:
    """The modules that a device needs for this model."""
    return PIXEL_MODULES if takes_pixels(spec) else ROW_MODULES


def sources_of(modules: Iterable[str]) -> list[Path]:
    return [RUNTIME / ("objects" if name == "objects" else "src") / f"{name}.c" for name in modules]


def headers_of(modules: Iterable[str]) -> list[Path]:
    """The public headers that those modules include."""
    used: set[Path] = set()
    _inline(sources_of(modules), used)
    return [header for header in HEADERS if header in used]


def joined_header(modules: Iterable[str] = ROW_MODULES) -> str:
    return _inline(headers_of(modules), set())


def joined_source(name: str, modules: Iterable[str] = ROW_MODULES) -> str:
    """The modules as one file that follows `joined_header`, for the package `name`."""
    text = _inline(sources_of(modules), set(HEADERS))
    # Private names start with their folder's name. In a package named "core", so do public ones.
    word = name.partition("_")[0].lower()
    if word == "objects" or (RUNTIME / "src" / word).is_dir():
        text = re.sub(rf"\b{word}_", f"own_{word}_", text)
        text = re.sub(rf"\b{word.upper()}_", f"OWN_{word.upper()}_", text)
    return text


def with_prefix(content: bytes, name: str) -> bytes:
    """`halfhash_knn` becomes `name_knn`, and `HALFHASH_OK` becomes `NAME_OK`."""
    prefixes = {"halfhash_": f"{name}_", "HALFHASH_": f"{name.upper()}_"}
    text = _PREFIX.sub(lambda match: prefixes[match[0]], content.decode())
    return text.replace('"halfhash.h"', f'"{name}.h"').encode()


def _inline(files: Iterable[Path], seen: set[Path]) -> str:
    """The files' text, with each `#include "..."` line replaced by its file.

    A `*_body.h` file is a template, and is inlined every time. Any other is inlined once, which is
    safe because the runtime never includes one under an `#if`.
    """
    parts = []
    for file in files:
        if file in seen and not file.name.endswith("_body.h"):
            continue
        seen.add(file)
        # Splitting gives text and included paths in turn.
        for index, piece in enumerate(_INCLUDE.split(file.read_text("ascii"))):
            parts.append(_inline([(file.parent / piece).resolve()], seen) if index % 2 else piece)
    return "".join(parts)
