"""The timing harness for a target: its data, with the host's results, and its executable."""

import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from halfhash._progress import task
from halfhash.bindings import Gallery, LinearBits, Model, Rows, Spec, extract, match, random_rows
from halfhash.export._blob import blob_of, memory_expression, takes_pixels
from halfhash.export._contents import contents_of
from halfhash.export._cross import frame
from halfhash.export._cross.compiler import Compiler, CompilerError
from halfhash.export._cross.margin import within_margin
from halfhash.export._cross.targets import Board, Target
from halfhash.export._runtime import RUNTIME
from halfhash.export._templates import render

# The systems for which an executable can be linked.
SUFFIXES = {
    "linux": "",
    "android": "",
    "macos": "",
    "windows": ".exe",
    "cortex-m": ".elf",
    "riscv32": ".elf",
}
_HARNESS = RUNTIME / "harness"

# Each pair is for a board, and for a device with an operating system.
_MAX_ROWS = 32, 256
_MATCHED_CODES = 64, 256
_MAX_PROJECTION_BYTES = 128 << 10, 4 << 20
# An emulator that counts instructions matches only these.
_CHECKED_CODES = 32
_MAX_ROW_BYTES = 1 << 20
# The frame is in flash. This much RAM holds the working memory, the results and the other jobs.
_MIN_RAM_FOR_FRAME = 256 << 10


def has_room_for_frame(target: Target) -> bool:
    return target.board is None or target.board.ram_bytes >= _MIN_RAM_FOR_FRAME


def frame_switch(timed: Model | Gallery) -> str | None:
    """The macro that has the harness work on a frame too, if there is such work."""
    if isinstance(timed, Gallery):
        return "HARNESS_GALLERY"
    return "HARNESS_PIXELS" if takes_pixels(timed._spec) else None


def link_harness(
    compiler: Compiler, runtime: Sequence[Path], data: Path, folder: Path, switch: str | None
) -> Path | None:
    """The executable, made in `folder`, or None if it does not fit the target's board."""
    target = compiler.target
    output = folder / f"halfhash-bench{SUFFIXES[target.system]}"
    folder.mkdir(exist_ok=True)
    platform, link_flags = _platform(compiler, folder)
    flags = [f"-I{RUNTIME / part}" for part in ("include", "hosted", "harness")]
    flags += [] if platform == "posix" else ["-ffreestanding"]
    if switch and has_room_for_frame(target):
        flags.append(f"-D{switch}")
    elif switch:
        warnings.warn(
            f"The emulated board of {target.name} has too little RAM for a frame, so the harness "
            "times rows alone. To time a frame, link its sources for your own board.",
            stacklevel=4,
        )
    sources = _HARNESS / "harness.c", _HARNESS / f"platform_{platform}.c", data
    objects = compiler.compile_all(sources, folder, *flags)
    try:
        with task("Linking the harness", 1):
            compiler.run(*objects, *runtime, *link_flags, "-o", output)
    except CompilerError as error:
        if target.board is None or "will not fit in region" not in str(error):
            raise
        warnings.warn(
            f"The timing harness for this file does not fit the {target.board.name} board, so "
            "only its sources are given. Link them for a board with more memory.",
            stacklevel=4,
        )
        return None
    return output


def linker_script(board: Board) -> str:
    """zig does not pass --defsym on, so the board's memory goes at the script's top."""
    return (
        f"FLASH_ORIGIN = {board.flash_origin:#x}; FLASH_LENGTH = {board.flash_bytes};\n"
        f"RAM_ORIGIN = {board.ram_origin:#x}; RAM_LENGTH = {board.ram_bytes};\n"
    ) + (_HARNESS / f"{board.platform}.ld").read_text("ascii")


def _platform(compiler: Compiler, folder: Path) -> tuple[str, list[str]]:
    """Which platform_*.c to use, and the flags that link it."""
    if board := compiler.target.board:
        script = folder / "board.ld"
        script.write_text(linker_script(board))
        return board.platform, [*compiler.no_libc, "-Wl,--gc-sections", "-T", str(script)]
    if compiler.target.system not in ("linux", "android"):
        return "posix", []
    pages = ["-Wl,-z,max-page-size=16384"] if compiler.target.system == "android" else []
    if compiler.is_zig:
        return "linux", [*compiler.no_libc, "-static", "-no-pie", *pages]
    return "posix", ["-static", *pages]


def harness_data(timed: Model | Gallery, ram_bytes: int | None = None) -> bytes:
    """The text of harness_data.c, for a board with `ram_bytes` or, if None, an operating system.

    On a board the rows and their codes get a third of the RAM.
    """
    hosted = ram_bytes is None
    model = timed.model if isinstance(timed, Gallery) else timed
    spec = model._spec
    rows = _rows(model, _MAX_ROWS[hosted], _MAX_ROW_BYTES if ram_bytes is None else ram_bytes // 3)
    specs = {"model": spec}
    if model.n_features * model.n_bits <= _MAX_PROJECTION_BYTES[hosted]:
        specs["projection"] = _int8_projection(model)
    arrays = {
        **{name: blob_of(each) for name, each in specs.items()},
        "rows": rows,
        "host_codes": model.encode(rows),
        "sure_bits": ~np.packbits(within_margin(spec, rows), axis=1, bitorder="little"),
        **_codes_to_match(model, _MATCHED_CODES[hosted]),
    }
    memory = {name: memory_expression(each) for name, each in specs.items()}
    pixels = _frame_and_results(model) if frame_switch(timed) == "HARNESS_PIXELS" else None
    text = render("harness/harness_data.c.j2", arrays=arrays, memory=memory, frame=pixels)
    return text + _gallery_data(timed) if isinstance(timed, Gallery) else text


def _gallery_data(original: Gallery) -> bytes:
    pixels = frame.textured_frame()
    gallery = frame.with_picture_from(original, pixels)
    contents, sightings = contents_of(gallery), gallery.find(pixels)
    names = [one.name.encode(errors="surrogateescape") for one in sightings]
    # An array of C cannot be empty, so the names and the corners end with a spare 0.
    arrays = {
        "gallery_file": np.frombuffer(contents.blob, np.uint8),
        "pixels": pixels,
        "host_names": np.frombuffer(b"".join(names) + b"\0", np.uint8),
        "host_name_starts": np.cumsum([0, *map(len, names)], dtype=np.int32),
        "host_corners": np.append([one.corners for one in sightings], 0).astype(np.float32),
    }
    return render(
        "harness/gallery_data.c.j2",
        arrays=arrays,
        n_sightings=len(sightings),
        encoder_memory=memory_expression(gallery.model._spec),
        **contents.values,
    )


def _frame_and_results(model: Model) -> dict[str, NDArray[Any]]:
    pixels = frame.textured_frame()
    found = extract(pixels, model, frame.N_KEYPOINTS)
    fields = np.column_stack([found.points, found.sizes, found.angles, found.strengths])
    return {"pixels": pixels, "host_keypoints": fields, "host_keypoint_codes": found.codes}


def _rows(model: Model, most: int, room: int) -> Rows:
    rows = random_rows(model, most)
    return rows[: max(1, room // (rows[0].nbytes + model.n_bytes))]


def _int8_projection(model: Model) -> Spec:
    shape = model.n_bits, model.n_features
    weights = np.random.default_rng(0).integers(-127, 128, shape, np.int8)
    return Spec.of(model.n_features, LinearBits(weights, -128 * weights.sum(axis=1)))


def _codes_to_match(model: Model, count: int) -> dict[str, NDArray[Any]]:
    """Half of the queries are a nearby database code with a tenth of its bits flipped."""
    rng = np.random.default_rng(0)
    database = rng.random((count, model.n_bits)) < 0.5
    flips = rng.random(database.shape) < np.resize([0.1, 0.5], (count, 1))
    a, b = np.packbits(
        [database[np.arange(count) ^ 5] ^ flips, database], axis=2, bitorder="little"
    )
    pairs = match(a[:_CHECKED_CODES], b[:_CHECKED_CODES])
    partners = np.full(_CHECKED_CODES, -1, np.int32)
    partners[pairs[:, 0]] = pairs[:, 1]
    return {"queries": a, "database": b, "host_matches": partners}
