"""Build the WebAssembly module of the npm package."""

import re
import tempfile
from functools import cache
from pathlib import Path

from halfhash.export._cross.compiler import find_compiler
from halfhash.export._cross.linking import WASM_STACK_BYTES
from halfhash.export._cross.targets import TARGETS
from halfhash.export._runtime import LIBRARY_MODULES, RUNTIME, sources_of

# The kernels are unrolled and vectorised in the source, so these cost them little. zig turns a
# plain -Oz into -Os, and an engine does its own inlining and strength reduction.
_FOR_SIZE = (
    "-DHALFHASH_SMALL -Os -Xclang -Oz -fno-slp-vectorize -mllvm -disable-lsr "
    "-mllvm -inline-threshold=-5"
)


@cache
def web_module(allocator: Path) -> bytes:
    """The runtime and its objects, with the malloc and free of that source file."""
    compiler = find_compiler(TARGETS["wasm32"], None, None)
    with tempfile.TemporaryDirectory() as temporary:
        source, code, module = (Path(temporary, f"all.{suffix}") for suffix in ("c", "o", "wasm"))
        source.write_text(_joined(allocator), "utf-8")
        flags = "-ffreestanding", "-fvisibility=hidden", "-DHALFHASH_INTERNAL=static"
        compiler.compile(source, code, *flags, *_FOR_SIZE.split())
        # `zig cc` would not pass --compress-relocations on, which saves 4 KB.
        layout = "-s", "-O2", "--compress-relocations", "--no-entry", "--stack-first"
        stack = "-z", f"stack-size={WASM_STACK_BYTES}"
        compiler.run_zig("wasm-ld", *layout, *stack, code, "-o", module)
        return module.read_bytes()


def _joined(allocator: Path) -> str:
    """As one file, the modules share their helpers. Calls are exported without their prefix."""
    header = RUNTIME / "objects" / "halfhash_objects.h"
    names = re.findall(r"\bhalfhash_object_(\w+)\(", header.read_text("ascii"))
    calls = {name: f"halfhash_object_{name}" for name in names} | {"pose": "halfhash_pose"}
    marks = (
        f'__attribute__((export_name("{name}"))) __typeof__({call}) {call};\n'
        for name, call in calls.items()
    )
    first, *rest = (
        f'#include "{part.as_posix()}"\n'
        for part in (header, *sources_of(LIBRARY_MODULES), allocator)
    )
    return "".join([first, *marks, *rest])
