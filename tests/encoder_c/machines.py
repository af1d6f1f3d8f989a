"""Build the runtime with a test driver for each machine, and send it requests.

A new kind of request is a class with `pack` and `unpack`, like `Search`, whose number in
`REQUESTS` leads to its function in driver/driver.c.
"""

import io
import platform
import struct
import sys
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pytest

from halfhash.bindings import CPU_FEATURES, available_kernels
from halfhash.export import TARGETS, linker_script
from tests.encoder_c.cache import compiled, compiler_command
from tests.support import ROOT, missing, program, run

RUNTIME = ROOT / "encoder_c"
SOURCES = sorted((RUNTIME / "src").glob("*.c"))
HEADERS = sorted((RUNTIME / "include").glob("*.h"))
DRIVER = Path(__file__).parent / "driver"
STRICT = ["-Wall", "-Wextra", "-pedantic", "-Werror", f"-I{RUNTIME / 'include'}"]
AT_END = 8
EVERYTHING = 0xFFFF_FFFF
REQUESTS = {
    "encode": 1,
    "knn": 2,
    "within": 3,
    "match": 4,
    "extract": 5,
    "decode": 6,
    "index": 7,
    "gallery": 8,
    "homography": 9,
    "pose": 10,
}


@dataclass(frozen=True)
class Build:
    compiler: str
    flags: str
    platform: str = "linux.c"
    needs: str = "/"  # a path that only an optional package brings
    script: str = ""  # for the linker
    start_up: str = ""  # the harness's, on a bare board

    @property
    def words(self):
        if not Path(self.needs).exists():
            missing(f"{self.needs} is not installed")
        return ["-std=c99", *STRICT, *self.flags.split()]

    def compile(self, *words, **options):
        return run(*compiler_command(self.compiler), *self.words, *words, **options)

    def driver(self, name):
        files = [*SOURCES, DRIVER / "driver.c", DRIVER / self.platform]
        files += [RUNTIME / "harness" / self.start_up] if self.start_up else []
        return compiled(f"driver-{name}", self.compiler, *self.words, *files, script=self.script)


BARE = "-O2 -ffreestanding -nostdlib -static -fno-stack-protector -fno-unwind-tables"


def _bare(target, pool, slot_bytes, like="cortex-m0"):
    """Variables and the stack get the RAM below the pool, up to 64 KiB."""
    with_soft_floats = BARE.replace("-nostdlib", "")
    flags = f"{with_soft_floats} -target {target} -DPOOL={pool} -DSLOT_BYTES={slot_bytes}"
    board = TARGETS[like].board
    script = linker_script(board._replace(ram_bytes=min(pool - board.ram_origin, 64 << 10)))
    return Build("zig", flags, "board.c", script=script, start_up=f"platform_{board.platform}.c")


BUILDS = {
    "sanitized": Build(
        "clang", "-O0 -fsanitize=address,undefined -fno-sanitize-recover", "hosted.c"
    ),
    "guarded": Build("gcc", BARE),
    # QEMU 7.2 ignores a gather's offsets when they are in register 4.
    "emulated-x86": Build("gcc", f"{BARE} -ffixed-xmm4"),
    # The x86 kernels with their intrinsics in software, since QEMU has no AVX-512 or AVX-VNNI.
    "simde": Build(
        "gcc", f"-O1 -Wno-psabi -I{DRIVER}/simde -nostartfiles -static", needs="/usr/include/simde"
    ),
    "small": Build("gcc", f"{BARE} -Os -DHALFHASH_PORTABLE"),
    "half-only": Build("gcc", f"{BARE} -Os -DHALFHASH_PORTABLE -DHALFHASH_HALF_ONLY"),
    "aarch64": Build("zig", f"{BARE} -target aarch64-linux-none"),
    "aarch64-gcc": Build("aarch64-linux-gnu-gcc", BARE),
    "armv7": Build("zig", f"{BARE} -target arm-linux-eabihf -mcpu=cortex_a7"),
    "riscv64": Build("zig", f"{BARE} -target riscv64-linux-none"),
    "cortex-m0": _bare(
        "thumb-freestanding-eabi -mcpu=cortex_m0", 0x2000_0C00, "9216,2048,512,1024,128,128,128,128"
    ),
    "cortex-m4": _bare(
        "thumb-freestanding-eabihf -mcpu=cortex_m4+vfp4d16sp", 0x2000_4000, "1<<18," * 8
    ),
    "cortex-m55": _bare(
        "thumb-freestanding-eabihf -mcpu=cortex_m55+mve_fp", 0x6001_0000, "1<<24," * 8
    ),
    "riscv32": _bare(
        "riscv32-freestanding-none -mcpu=generic_rv32+m+c", 0x8041_0000, "1<<18," * 8, "riscv32"
    ),
    "wasm32": Build(
        "zig", f"{BARE} -target wasm32-freestanding -msimd128 -Wl,--no-entry", "wasm.c"
    ),
    # As in the npm package.
    "wasm32-small": Build(
        "zig",
        f"{BARE} -Os -DHALFHASH_SMALL -target wasm32-freestanding -msimd128 -mbulk-memory "
        "-Wl,--no-entry",
        "wasm.c",
    ),
    "s390x": Build("zig", f"{BARE} -target s390x-linux-none"),
}


@dataclass(frozen=True)
class Machine:
    build: str
    kernel: str  # the one that must run
    mask: int = EVERYTHING
    emulator: str = ""
    byte_order: str = "<"
    told_by_os: int = 0

    @property
    def search_kernel(self):
        has_popcount = (CPU_FEATURES & self.mask | self.told_by_os) & 0x10
        if self.kernel == "avx512" and not has_popcount:
            return "avx2"
        return self.kernel


def _host_machines():
    masks = {"scalar": 0, "avx2": 0x01, "avx512": EVERYTHING, "neon": EVERYTHING}
    for build in ("sanitized", "guarded"):
        for kernel in available_kernels():
            yield f"{build}-{kernel}", Machine(build, kernel, masks[kernel])
    if CPU_FEATURES & 0x02:
        yield "guarded-skylake", Machine("guarded", "avx512", 0x03)
    if CPU_FEATURES & 0x20:
        yield "guarded-avx-vnni", Machine("guarded", "avx2", 0x21)
    if platform.machine() == "x86_64":
        yield "nehalem", Machine("emulated-x86", "scalar", emulator="qemu-x86_64 -cpu Nehalem")
        yield "haswell", Machine("emulated-x86", "avx2", emulator="qemu-x86_64 -cpu Haswell")
        yield "simde-icelake", Machine("simde", "avx512", mask=0, told_by_os=0x1F)
        yield "simde-skylake", Machine("simde", "avx512", mask=0, told_by_os=0x03)
        yield "simde-avx-vnni", Machine("simde", "avx2", mask=0, told_by_os=0x21)


def _board(target):
    emulator = " ".join(TARGETS[target].emulator)
    return f"{emulator} -display none -serial none -monitor none -semihosting -kernel"


MACHINES = {
    **dict(_host_machines()),
    "small": Machine("small", "scalar"),
    "aarch64": Machine("aarch64", "neon", emulator="qemu-aarch64 -cpu cortex-a53"),
    "aarch64-dot": Machine("aarch64", "neon", emulator="qemu-aarch64 -cpu max", told_by_os=0x200),
    "armv7": Machine("armv7", "neon", emulator="qemu-arm -cpu cortex-a7"),
    "s390x": Machine("s390x", "scalar", emulator="qemu-s390x", byte_order=">"),
    "cortex-m55": Machine("cortex-m55", "helium", emulator=_board("cortex-m55")),
    "wasm32": Machine("wasm32", "wasm-simd", emulator=f"node {DRIVER}/wasm.js"),
    "wasm32-small": Machine("wasm32-small", "wasm-simd", emulator=f"node {DRIVER}/wasm.js"),
}
# These add no kernel, and the boards have little memory, so they run the golden vectors alone.
MORE_MACHINES = {
    "aarch64-gcc": Machine("aarch64-gcc", "neon", emulator="qemu-aarch64", told_by_os=0x200),
    "riscv64": Machine("riscv64", "scalar", emulator="qemu-riscv64"),
    "riscv32": Machine("riscv32", "scalar", emulator=_board("riscv32")),
    "cortex-m0": Machine("cortex-m0", "scalar", emulator=_board("cortex-m0")),
    "cortex-m4": Machine("cortex-m4", "scalar", emulator=_board("cortex-m4")),
}


def params(machines, also_slow=()):
    """The names, with emulated machines in the slow set. The quick set keeps one with NEON."""
    slow = {name for name, m in machines.items() if m.emulator or m.build == "simde"}
    slow.discard("aarch64-dot")
    slow.update(also_slow)
    return [pytest.param(name, marks=[pytest.mark.slow] * (name in slow)) for name in machines]


def header(request, machine, offset):
    """What the driver reads before any request's own fields."""
    return words(REQUESTS[request], machine.mask, machine.told_by_os, offset)


def words(*values):
    return struct.pack(f"<{len(values)}I", *values)


def sized(data):
    return words(len(data)) + data


class Replies(io.BytesIO):
    def number(self, layout):
        return struct.unpack(layout, self.read(struct.calcsize(layout)))[0]

    def sized(self):
        return self.read(self.number("<I"))


@dataclass
class Encoded:
    status: int
    kernel: str
    fingerprint: int
    bad_row: int
    memory_size: int
    codes: bytes


@dataclass
class Encode:
    blob: bytes = field(repr=False)
    rows: np.ndarray
    gap: int = 0  # bytes between rows
    offset: int = AT_END
    checked: bool = False

    def pack(self, machine):
        kind = ["uint8", "int8", "int16", "float32"].index(self.rows.dtype.name)
        rows = self.rows.astype(self.rows.dtype.newbyteorder(machine.byte_order))
        data = (b"\xff" * self.gap).join(row.tobytes() for row in rows)
        stride = self.gap and self.gap + rows.shape[1] * rows.itemsize
        head = header("encode", machine, self.offset)
        head += words(4 if self.checked else kind, len(rows), stride)
        return head + sized(self.blob) + sized(data)

    def unpack(self, replies, machine):
        status, kernel = replies.number("<i"), replies.sized().decode()
        assert kernel in ("", machine.kernel)
        numbers = [replies.number(layout) for layout in ("<Q", "<I", "<I")]
        return Encoded(status, kernel, *numbers, replies.sized())


@dataclass
class Found:
    status: int
    count: int
    hits: list  # of [query, index, distance]


@dataclass
class Search:
    call: str
    queries: np.ndarray
    database: np.ndarray
    capacity: int
    setting: int  # k, the radius, or the ratio per mille
    max_distance: int = EVERYTHING
    mutual: bool = False
    offset: int = AT_END

    def pack(self, machine):
        head = header(self.call, machine, self.offset) + words(self.queries.shape[1], self.capacity)
        rules = words(self.setting, self.max_distance, self.mutual)
        sides = self.queries, self.database
        return head + rules + words(*map(len, sides)) + b"".join(sized(s.tobytes()) for s in sides)

    def unpack(self, replies, machine):
        status, kernel = replies.number("<i"), replies.sized().decode()
        assert kernel == machine.search_kernel
        count, hits = (
            replies.number("<I"),
            np.frombuffer(replies.sized(), f"{machine.byte_order}i4"),
        )
        return Found(status, count, hits.reshape(-1, 3).tolist())


@dataclass
class Image:
    """A halfhash_image, whose fields need not agree with its bytes."""

    data: bytes = field(repr=False)
    width: int
    height: int
    stride: int = 0
    format: int = 0

    @classmethod
    def of(cls, pixels, format=0, gap=0):
        """The last row has no gap after it."""
        data = (b"\xa5" * gap).join(row.tobytes() for row in pixels)
        return cls(data, *pixels.shape[1::-1], gap and gap + pixels[0].nbytes, format)

    def pack(self):
        return words(self.width, self.height, self.stride, self.format) + sized(self.data)


@dataclass
class Extracted:
    status: int
    keypoints: np.ndarray  # x, y, size, angle and strength
    rows: np.ndarray
    codes: bytes


@dataclass
class Extract:
    blob: bytes = field(repr=False)
    image: Image
    capacity: int
    mask: Image | None = None
    offset: int = AT_END
    noise: int = 0  # the seed of what fills the working memory, or 0 for 0xFF
    shortfall: int = 0  # bytes that the working memory lacks
    null: str = ""  # names from POINTERS

    POINTERS = "encoder image pixels mask mask_pixels found keypoints codes rows memory"

    def pack(self, machine):
        names = {*self.null.split(), *([] if self.mask else ["mask"])}
        nulls = sum(1 << self.POINTERS.split().index(name) for name in names)
        head = header("extract", machine, self.offset)
        head += words(nulls, self.capacity, self.shortfall, self.noise)
        return head + sized(self.blob) + self.image.pack() + (self.mask or Image(b"", 0, 0)).pack()

    def unpack(self, replies, machine):
        status, kernel = replies.number("<i"), replies.sized().decode()
        assert kernel == machine.kernel
        keypoints = np.frombuffer(replies.sized(), f"{machine.byte_order}f4").reshape(-1, 5)
        rows = np.frombuffer(replies.sized(), np.uint8).reshape(-1, 128)
        return Extracted(status, keypoints, rows, replies.sized())


@dataclass
class Decoded:
    codes: np.ndarray
    norms: np.ndarray
    query_codes: np.ndarray
    own_norms: np.ndarray  # of each code, without its row
    distances: np.ndarray  # from each row as a query, to each as it is stored


@dataclass
class Decode:
    """Up to 40 rows. The reply is None if the model has no sound decoder."""

    blob: bytes = field(repr=False)
    rows: np.ndarray
    cosine: bool = False
    offset: int = AT_END

    def pack(self, machine):
        kind = ["uint8", "int8", "int16", "float32"].index(self.rows.dtype.name)
        rows = self.rows.astype(self.rows.dtype.newbyteorder(machine.byte_order))
        head = header("decode", machine, self.offset) + words(kind, self.cosine, len(rows))
        return head + sized(self.blob) + sized(rows.tobytes())

    def unpack(self, replies, machine):
        def table(data, dtype="u1"):
            return np.frombuffer(data, dtype).reshape(len(self.rows), -1)

        if not replies.number("<I"):
            return None
        codes, norms, *parts = (replies.sized() for _ in range(2 + 2 * len(self.rows)))
        own = table(b"".join(parts[::2]))
        distances = table(b"".join(parts[1::2]), f"{machine.byte_order}f4")[:, ::-1]
        return Decoded(table(codes), table(norms), own[:, :-3], own[:, -3:], distances)


def runner(machine):
    """A function from requests to replies."""
    if sys.platform != "linux":
        pytest.skip("the test driver needs Linux")
    name, *options = machine.emulator.split() or [None]
    emulator = [program(name), *options] if name else []
    driver = BUILDS[machine.build].driver(machine.build)

    def send(requests):
        stream = b"".join(request.pack(machine) for request in requests)
        replies = Replies(run(*emulator, driver, input=stream, cwd=driver.parent, timeout=300))
        return [request.unpack(replies, machine) for request in requests]

    return send
