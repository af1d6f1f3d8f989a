"""What an ELF, Mach-O or COFF object file is for, and how much memory its sections take.

zig has no `size` command, and the libraries that read all three formats are large binary packages,
so the few fields that `build` needs are read here.
"""

import struct
from collections.abc import Iterator
from dataclasses import dataclass

_ELF_MACHINES = {40: "arm", 62: "x86_64", 183: "aarch64", 243: "riscv64"}
_MACH_O_MACHINES = {0x0100_0007: "x86_64", 0x0100_000C: "aarch64"}


@dataclass(frozen=True)
class Section:
    size: int
    is_stored: bool  # False if it starts as zeros
    is_variable: bool


def describe(content: bytes) -> tuple[str, str]:
    """The file's format and architecture."""
    if content.startswith(b"\x7fELF"):
        cpu = _ELF_MACHINES.get(struct.unpack_from("<H", content, 18)[0], "another CPU")
        return "ELF", "riscv32" if cpu == "riscv64" and content[4] == 1 else cpu
    if content.startswith(b"\xcf\xfa\xed\xfe"):
        machine = struct.unpack_from("<I", content, 4)[0]
        return "Mach-O", _MACH_O_MACHINES.get(machine, "another CPU")
    if content.startswith(b"\x64\x86"):
        return "COFF", "x86_64"
    if content.startswith(b"\0asm"):
        return "WebAssembly", "wasm32"
    return "unknown", "an unknown CPU"


def sections(content: bytes) -> Iterator[Section]:
    """The sections that a program would load. Every target is little-endian."""
    return {"ELF": _elf, "Mach-O": _mach_o, "COFF": _coff}[describe(content)[0]](content)


def _elf(content: bytes) -> Iterator[Section]:
    writable, allocated, no_bits = 1, 2, 8
    is_64_bit = content[4] == 2
    start, step, count = struct.unpack_from("<40xQ10xHH" if is_64_bit else "<32xI10xHH", content)
    for offset in range(start, start + step * count, step):
        layout = "<4xIQ16xQ" if is_64_bit else "<4xII8xI"
        kind, flags, size = struct.unpack_from(layout, content, offset)
        if flags & allocated:
            yield Section(size, kind != no_bits, bool(flags & writable))


def _mach_o(content: bytes) -> Iterator[Section]:
    segment_command, zero_fill = 0x19, 1
    command = 32
    for _ in range(struct.unpack_from("<I", content, 16)[0]):
        kind, length = struct.unpack_from("<II", content, command)
        if kind == segment_command:
            for offset in range(command + 72, command + length, 80):
                segment, size, flags = struct.unpack_from("<16x16s8xQ16xI", content, offset)
                if segment.startswith((b"__TEXT", b"__DATA")):
                    yield Section(size, flags & 0xFF != zero_fill, segment.startswith(b"__DATA"))
        command += length


def _coff(content: bytes) -> Iterator[Section]:
    zeros, linker_only_or_discardable, writable = 0x80, 0x0200_0800, 0x8000_0000
    for index in range(struct.unpack_from("<H", content, 2)[0]):
        size, flags = struct.unpack_from("<16xI16xI", content, 20 + 40 * index)
        if not flags & linker_only_or_discardable:
            yield Section(size, not flags & zeros, bool(flags & writable))
