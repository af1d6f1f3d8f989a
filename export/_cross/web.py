"""Build the WebAssembly module of the npm package."""

import re
import tempfile
from functools import cache
from pathlib import Path

from halfhash.export._cross.compiler import find_compiler
from halfhash.export._cross.linking import link_wasm_module
from halfhash.export._cross.targets import TARGETS
from halfhash.export._runtime import LIBRARY_MODULES, RUNTIME, sources_of


@cache
def web_module(allocator: Path) -> bytes:
    """The runtime and its objects, with the malloc and free of that source file."""
    compiler = find_compiler(TARGETS["wasm32"], None, None)
    header = (RUNTIME / "objects" / "halfhash_objects.h").read_text("ascii")
    calls = [*re.findall(r"\b(halfhash_object_\w+)\(", header), "halfhash_pose", "malloc", "free"]
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        sources = [*sources_of(LIBRARY_MODULES), allocator]
        objects = compiler.compile_all(sources, folder, "-ffreestanding", "-fvisibility=hidden")
        link_wasm_module(compiler, objects, folder / "halfhash.wasm", calls)
        return (folder / "halfhash.wasm").read_bytes()
