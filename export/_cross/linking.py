"""Compile the runtime, and link it as each kind of library that `build` gives."""

from collections.abc import Sequence
from pathlib import Path

from halfhash.export._cross.compiler import Compiler
from halfhash.export._runtime import ALL_MODULES, sources_of

# The stack, of which the vector kernels take up to 64 KiB, and the constants. JavaScript grows it.
WASM_MEMORY_BYTES = 192 << 10
WASM_STACK_BYTES = 128 << 10


def compile_runtime(
    compiler: Compiler, defines: Sequence[str], folder: Path, modules: Sequence[str] = ALL_MODULES
) -> list[Path]:
    # These systems get a linked library too, which exports just the calls marked HALFHASH_API.
    is_shared = compiler.target.system in ("android", "wasm")
    visibility = ["-DHALFHASH_SHARED", "-fvisibility=hidden"] if is_shared else []
    return compiler.compile_all(
        sources_of(modules), folder, "-ffreestanding", *visibility, *defines
    )


def link_android_library(compiler: Compiler, objects: Sequence[Path], output: Path) -> None:
    exports = objects[0].with_name("exports.map")
    exports.write_text("{ global: halfhash_*; local: *; };\n")  # Hides the compiler's helpers.
    # Android 15 may have 16 KB pages, and before Android 6 only the SysV hash table is read.
    options = "-z,max-page-size=16384", "-z,defs", "--hash-style=both", f"-soname,{output.name}"
    flags = [f"-Wl,{option}" for option in (*options, "--gc-sections")]
    compiler.run(
        "-shared",
        "-s",
        *compiler.no_libc,
        *flags,
        *objects,
        "-o",
        output,
        f"-Wl,--version-script={exports}",
    )


def link_wasm_module(compiler: Compiler, objects: Sequence[Path], output: Path) -> None:
    exports = "-Wl,--export-dynamic", "-Wl,--export=__heap_base"
    memory = f"-Wl,-z,stack-size={WASM_STACK_BYTES}", f"-Wl,--initial-memory={WASM_MEMORY_BYTES}"
    compiler.run("-nostdlib", "-s", "-Wl,--no-entry", *exports, *memory, *objects, "-o", output)
