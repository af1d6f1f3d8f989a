"""Run zig, or the user's own compiler, with the flags that a target needs."""

import os
import shlex
import shutil
import subprocess
import sys
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath

from halfhash._extras import require
from halfhash._files import StrPath
from halfhash._progress import task
from halfhash.export._cross.objects import describe
from halfhash.export._cross.targets import RISCV32_ABIS, Target

_FORMATS = {"ios": "Mach-O", "macos": "Mach-O", "windows": "COFF", "wasm": "WebAssembly"}
# -P keeps a ziglang.py in the working folder from running in its place.
_ZIG = sys.executable, "-P", "-m", "ziglang"
# zig compiles its C library afresh, for a minute, in each new working folder. So it gets just one.
_ZIG_FOLDER = Path(__file__).parent.parent
# For Cortex-M, Clang unrolls loops whose length it does not know. In the keypoints module that
# costs 4 KB of flash, and on Cortex-M4 adds instructions too, since many of those loops are short.
_NO_RUNTIME_UNROLLING = "-mllvm", "-unroll-runtime=false"
# On Arm, -O2 makes these nearly twice as large, mostly by unrolling and vectorising loops that
# seldom run. Their kernels are vectorised in the source, and so lose little at -Os.
_BUILT_FOR_SIZE = "decode", "index", "geometry", "gallery"


class CompilerError(OSError):
    """A compiler, linker or archiver is absent or has failed."""


@dataclass(frozen=True)
class Compiler:
    target: Target
    command: tuple[str, ...]  # with the target's flags
    archiver: tuple[str, ...]
    is_zig: bool = False
    object_flags: tuple[str, ...] = ()

    @property
    def no_libc(self) -> list[str]:
        """Link flags that avoid the C library but keep the helpers for division and floats."""
        return ["-nostdlib", "-lgcc"] if self.is_zig else ["-nostartfiles"]

    def run(self, *words: StrPath) -> None:
        _run([*self.command, *words], _ZIG_FOLDER if self.is_zig else None)

    def run_zig(self, *words: StrPath) -> None:
        """Run another of zig's tools."""
        _run([*_ZIG, *words], _ZIG_FOLDER)

    def compile(self, source: Path, output: Path, *flags: StrPath) -> Path:
        if self.is_zig and self.target.system == "cortex-m" and source.stem == "keypoints":
            flags = *_NO_RUNTIME_UNROLLING, *flags
        is_arm = self.target.architecture in ("arm", "aarch64")
        if self.is_zig and is_arm and source.stem in _BUILT_FOR_SIZE:
            flags = "-Os", *flags
        self.run(*self.object_flags, *flags, "-c", source, "-o", output)
        found = describe(output.read_bytes())
        needed = _FORMATS.get(self.target.system, "ELF"), self.target.architecture
        if found != needed:
            raise ValueError(
                f"{self.command[0]} makes {found[0]} code for {found[1]}, and {self.target.name} "
                f"needs {needed[0]} code for {needed[1]}. Name a cross compiler with its target "
                "flags, or name none to use zig."
            )
        return output

    def compile_all(self, sources: Sequence[Path], folder: Path, *flags: StrPath) -> list[Path]:
        def compile_one(source: Path) -> Path:
            return self.compile(source, folder / f"{source.stem}.o", *flags)

        folder.mkdir(parents=True, exist_ok=True)
        objects = []
        with task("Compiling", len(sources)) as advance, ThreadPoolExecutor() as threads:
            for path in threads.map(compile_one, sources):
                objects.append(path)
                advance(1)
        return objects

    def archive(self, objects: Sequence[Path], output: Path) -> None:
        _run([*self.archiver, "rcs", output, *objects])


def find_compiler(target: Target, cc: StrPath | None, float_abi: str | None) -> Compiler:
    common = _common_flags(target, float_abi)
    if cc is None:
        require("ziglang")
        command = (*_ZIG, "cc", *_zig_flags(target, float_abi), *common)
        return Compiler(target, command, (*_ZIG, "ar"), True, _zig_object_flags(target, float_abi))
    program, *own_flags = _words_of(cc)
    # The user's flags come last, and so win.
    command = program, *_gcc_flags(target, float_abi), *common, *own_flags
    return Compiler(target, command, (_archiver_of(command),))


def _common_flags(target: Target, float_abi: str | None) -> list[str]:
    flags = ["-std=c99", "-O2", "-g0"]
    flags += ["-ffunction-sections", "-fdata-sections", "-fno-stack-protector"]
    is_apple = target.system in ("ios", "macos")
    if target.architecture in ("arm", "aarch64", "riscv32") and not is_apple:
        # Nothing throws through the runtime. Unwind tables would take 12 KB on AArch64, and on
        # 32-bit Arm make the linker ask for a C++ personality routine.
        flags += ["-fno-unwind-tables", "-fno-asynchronous-unwind-tables"]
    if target.system in ("linux", "android"):
        flags.append("-fPIC")
    if target.system == "cortex-m":
        # Short enums are arm-none-eabi-gcc's default, and its linker warns of a mixture.
        flags += [f"-mfloat-abi={float_abi}", "-fshort-enums"]
    if target.board:
        flags.append("-fomit-frame-pointer")
    return [*flags, *target.flags]


def _zig_flags(target: Target, float_abi: str | None) -> list[str]:
    if target.system == "riscv32":
        extensions, abi = RISCV32_ABIS[float_abi or "soft"]
        cpu = "+".join([target.cpu, *extensions])
        return ["-target", target.triple, f"-mcpu={cpu}", f"-mabi={abi}"]
    triple = target.triple + ("hf" if float_abi == "hard" else "")
    cpu = target.cpu.partition("+")[0] if float_abi == "soft" else target.cpu
    return ["-target", triple, f"-mcpu={cpu}"]


def _zig_object_flags(target: Target, float_abi: str | None) -> tuple[str, ...]:
    """Flags for compiling only. Linking keeps the target's own triple, and so its helpers."""
    # Under a soft triple zig turns the float registers off, and NEON code then crashes it. Under a
    # hard one they stay on, and -mfloat-abi=softfp still decides the calling convention.
    if target.object_triple:
        return "-target", target.object_triple
    if float_abi == "softfp":
        return "-target", f"{target.triple}hf"
    return ()


def _gcc_flags(target: Target, float_abi: str | None) -> list[str]:
    """Flags for both GCC and Clang. The compiler itself must be for the right architecture."""
    if target.system == "cortex-m":
        return ["-mthumb", f"-mcpu={target.name}"]
    if target.system == "riscv32":
        extensions, abi = RISCV32_ABIS[float_abi or "soft"]
        return [f"-march=rv32i{extensions}", f"-mabi={abi}"]
    return {"arm": ["-march=armv7-a", "-mfpu=neon"], "wasm32": ["-msimd128"]}.get(
        target.architecture, []
    )


def _words_of(cc: StrPath) -> list[str]:
    text = os.fspath(cc)
    words = [text] if shutil.which(text) else _split(text)
    if not words or not shutil.which(words[0]):
        raise CompilerError(
            f"Cannot find the compiler {text!r}. Install it, give its full path, or name no "
            "compiler to use zig, which the 'cross' extra brings."
        )
    return words


def _split(command: str) -> list[str]:
    words = shlex.shlex(command, posix=True)
    words.whitespace_split, words.commenters = True, ""
    if os.name == "nt" or PureWindowsPath(command.lstrip("\"'")).drive:
        words.escape = ""  # There, a backslash separates folders.
    return list(words)


def _archiver_of(command: Sequence[str]) -> str:
    # Only llvm-ar indexes every format. GCC's own ar is for GCC's target.
    for name in ("llvm-ar", "ar"):
        if path := shutil.which(_run([*command, f"-print-prog-name={name}"]).strip()):
            return path
    raise CompilerError(f"Cannot find an archiver for {command[0]}. Install binutils or LLVM.")


def _run(command: Sequence[StrPath], folder: Path | None = None) -> str:
    words = [os.fspath(word) for word in command]
    result = subprocess.run(
        words,
        cwd=folder,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        errors="replace",
    )
    if result.returncode:
        output = (result.stdout + result.stderr).strip()[:2000]
        raise CompilerError(f"This command failed: {shlex.join(words)}\n{output}")
    return result.stdout
