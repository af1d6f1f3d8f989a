"""The devices that `build` compiles for, as one table."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

System = Literal["linux", "android", "ios", "macos", "windows", "cortex-m", "riscv32", "wasm"]


class Board(NamedTuple):
    """A board that QEMU emulates. The harness is linked for its memory."""

    name: str
    flash_bytes: int
    ram_bytes: int
    flash_origin: int = 0
    ram_origin: int = 0x2000_0000
    platform: str = "cortex_m"  # names its linker script and its platform_*.c
    options: tuple[str, ...] = ()  # for QEMU


@dataclass(frozen=True)
class Target:
    name: str
    system: System
    triple: str  # as zig spells it
    cpu: str = "baseline"  # likewise; a Cortex-M's vector and float units follow a "+"
    flags: tuple[str, ...] = ()  # for any compiler
    object_triple: str | None = None  # for zig to compile under, if not `triple`
    float_abis: tuple[str, ...] = ()  # the default is first
    board: Board | None = None

    @property
    def architecture(self) -> str:
        return self.triple.partition("-")[0].replace("thumb", "arm")

    @property
    def emulator(self) -> tuple[str, ...]:
        """The command that runs the timing harness, if there is one."""
        if self.board:
            return f"qemu-system-{self.architecture}", "-M", self.board.name, *self.board.options
        return (f"qemu-{self.architecture}",) if self.system in ("linux", "android") else ()

    @property
    def emulator_package(self) -> str:
        packages = {"cortex-m": "qemu-system-arm", "riscv32": "qemu-system-misc"}
        return packages.get(self.system, "qemu-user")


def _cortex_m(name: str, cpu: str, board: str, flash_kib: int, ram_kib: int, *flags: str) -> Target:
    abis = ("hard", "softfp", "soft") if "+" in cpu else ("soft",)
    memory = Board(board, flash_kib << 10, ram_kib << 10)
    return Target(name, "cortex-m", "thumb-freestanding-eabi", cpu, flags, None, abis, memory)


# Armv7-A with NEON. A named core would bring instructions, such as division, that others lack.
_V7 = "generic+v7a+neon"
_V7_HARD = "arm-linux-musleabihf"
_SOFTFP = ("-mfloat-abi=softfp",)
# This board has only RAM, the first part of which stands in for flash.
_VIRT = Board("virt", 4 << 20, 4 << 20, 0x8000_0000, 0x8040_0000, "riscv32", ("-bios", "none"))
# The extensions and the ABI for each float ABI: the ESP32-C chips', and the ESP32-P4's.
RISCV32_ABIS = {"soft": ("mc", "ilp32"), "hard": ("mafc", "ilp32f")}

TARGETS = {
    target.name: target
    for target in (
        Target("linux-x86_64", "linux", "x86_64-linux-musl"),
        Target("linux-arm64", "linux", "aarch64-linux-musl"),
        Target("linux-armv7", "linux", _V7_HARD, _V7),
        Target("linux-riscv64", "linux", "riscv64-linux-musl"),
        Target("android-arm64", "android", "aarch64-linux-android"),
        Target("android-armv7", "android", "arm-linux-androideabi", _V7, _SOFTFP, _V7_HARD),
        Target("android-x86_64", "android", "x86_64-linux-android"),
        Target("ios-arm64", "ios", "aarch64-ios.13.0"),
        Target("ios-simulator-arm64", "ios", "aarch64-ios.14.0-simulator"),
        Target("macos-arm64", "macos", "aarch64-macos.11.0"),
        Target("windows-x86_64", "windows", "x86_64-windows-gnu"),
        _cortex_m("cortex-m0", "cortex_m0", "microbit", 256, 16, "-Os"),
        _cortex_m("cortex-m4", "cortex_m4+vfp4d16sp", "mps2-an386", 4096, 4096),
        _cortex_m("cortex-m55", "cortex_m55+mve+fp_armv8d16", "mps3-an547", 512, 512),
        Target(
            "riscv32",
            "riscv32",
            "riscv32-freestanding-none",
            "generic_rv32",
            float_abis=tuple(RISCV32_ABIS),
            board=_VIRT,
        ),
        Target("wasm32", "wasm", "wasm32-freestanding", "generic+simd128"),
    )
}


def find_target(name: str) -> Target:
    if not isinstance(name, str) or name not in TARGETS:
        raise ValueError(f"There is no target {name!r}. Choose one of: {', '.join(TARGETS)}.")
    return TARGETS[name]


def choose_float_abi(target: Target, wanted: str | None) -> str | None:
    if wanted is None:
        return next(iter(target.float_abis), None)
    if not target.float_abis:
        raise ValueError(
            f"Only Cortex-M and riscv32 have a choice of float ABI. Leave it out for {target.name}."
        )
    if wanted not in target.float_abis:
        raise ValueError(
            f"{target.name} has no float ABI {wanted!r}. Choose from: "
            f"{', '.join(target.float_abis)}."
        )
    return wanted
