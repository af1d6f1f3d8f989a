"""Describes the cffi extension to setup.py. It runs at build time, from the project's root."""

import re
import sys
from pathlib import Path

from cffi import FFI

RUNTIME, GLUE = Path("encoder_c"), Path("bindings/_native")
# Each header comes after those whose types it uses.
PARTS = ("", "_keypoints", "_index", "_geometry", "_gallery")
HEADERS = [*(RUNTIME / f"include/halfhash{part}.h" for part in PARTS), GLUE / "glue.h"]
SOURCES = [*sorted(RUNTIME.glob("src/*.c")), GLUE / "glue.c"]


def declarations(header: Path) -> str:
    """The header without what cffi cannot parse: C++ guards, most directives and HALFHASH_API."""
    text = re.sub(r"#ifdef __cplusplus.*?#endif", "", header.read_text(), flags=re.DOTALL)
    return re.sub(
        r"^#(?!define \w+ \d+\b)(.*\\\n)*.*|\bHALFHASH_API\b", "", text, flags=re.MULTILINE
    )


builder = FFI()
builder.cdef("\n".join(map(declarations, HEADERS)))
builder.set_source(
    "halfhash.bindings._native.runtime",
    "\n".join(f'#include "{header.name}"' for header in HEADERS),
    sources=[str(path) for path in SOURCES],
    depends=[str(path) for path in (*sorted(RUNTIME.glob("**/*.[ch]")), GLUE / "glue.h")],
    include_dirs=[str(RUNTIME / "include"), str(GLUE)],
    extra_compile_args=["/O2"] if sys.platform == "win32" else ["-O3", "-fvisibility=hidden"],
)
