"""Cross-compile the runtime and the timing harness, and gather them with a model in a folder."""

import os
import shutil
import tempfile
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from halfhash._files import StrPath
from halfhash.bindings import Gallery, Index, Model, Saved, check_model, load
from halfhash.export._blob import blob_of, is_half_only
from halfhash.export._contents import Contents, contents_of
from halfhash.export._cross import linking
from halfhash.export._cross.compiler import Compiler, find_compiler
from halfhash.export._cross.harness import (
    SUFFIXES,
    frame_switch,
    harness_data,
    has_room_for_frame,
    link_harness,
)
from halfhash.export._cross.objects import sections
from halfhash.export._cross.targets import choose_float_abi, find_target
from halfhash.export._folders import check_folder, write_folder
from halfhash.export._runtime import ALL_MODULES, GALLERY_MODULES, RUNTIME, headers_of, modules_for
from halfhash.export._templates import render

# Every output has "halfhash" in its name, so that none clashes with a file of the user's.
BLOB_NAME = "halfhash_blob.bin"
_SOURCES = "halfhash-sources"
_TIMED_WITHOUT_A_MODEL = "sift-256"


@dataclass(frozen=True)
class Build:
    """What `build` wrote.

    `flash_bytes` is the whole library, before a linker drops the calls that go unused, plus
    `model_bytes`, the size of the model, index or gallery. `ram_bytes` is static data: the stack
    and all working memory are the caller's.
    For WebAssembly they count the module's file and its initial memory.
    """

    target: str
    float_abi: str | None
    half_only: bool
    flash_bytes: int
    model_bytes: int
    ram_bytes: int
    harness: Path | None
    files: tuple[Path, ...]


def build(
    model: Saved | None,
    path: StrPath,
    target: str,
    *,
    cc: StrPath | None = None,
    float_abi: str | None = None,
) -> Build:
    """Write the library, its header, the model and the timing harness into the folder `path`.

    Nothing is written until all has compiled. Only files of an earlier build are replaced, and
    one that has been edited since is an error.

    Parameters
    ----------
    model : Model, Index, Gallery or None
        A model of HALF bits alone leaves the other kinds out of the library, and only a pixel
        model brings `halfhash_extract`. None gives the full library, and a harness that times the
        bundled sift-256. An index or a gallery brings the calls that search it.
    path : str or path
    target : str
        Such as "android-arm64" or "cortex-m4". `halfhash build --list` shows them all.
    cc : str or path, optional
        A GCC or Clang for the target, with any flags of its own. The default is zig, from the
        `cross` extra.
    float_abi : {"hard", "softfp", "soft"}, optional
        For Cortex-M, as the firmware is built. The default is "hard", or "soft" on Cortex-M0.
        For "riscv32", the default "soft" is rv32imc with ilp32, as on ESP32-C chips, and "hard" is
        rv32imafc with ilp32f, as on ESP32-P4.

    Examples
    --------
    >>> halfhash.export.build(model, "firmware/halfhash", target="cortex-m4").flash_bytes
    """
    contents = contents_of(model) if isinstance(model, Index | Gallery) else None
    gallery = model if isinstance(model, Gallery) else None
    if isinstance(model, Index | Gallery):
        model = model.model
    elif model is not None:
        check_model(model)
    chosen = find_target(target)
    float_abi = choose_float_abi(chosen, float_abi)
    folder = Path(path)
    check_folder(folder)
    compiler = find_compiler(chosen, cc, float_abi)
    if contents:
        half_only, modules = contents.is_half_only, contents.modules
    else:
        half_only = model is not None and is_half_only(model._spec)
        modules = ALL_MODULES if model is None else modules_for(model._spec)
    defines = ["-DHALFHASH_HALF_ONLY"] if half_only else []
    if gallery is not None and "+mve" in chosen.cpu and float_abi != "soft":
        defines.append("-DHALFHASH_SMALL")  # It costs no speed, since Helium's kernels do the work.
    if contents and contents.why_not_source:
        warnings.warn(
            f"{contents.why_not_source} Only {BLOB_NAME} holds it, and not the header or the "
            "harness.",
            stacklevel=2,
        )
        gallery = None
    timed = gallery if gallery is not None else model or load(_TIMED_WITHOUT_A_MODEL)

    with tempfile.TemporaryDirectory() as temporary:
        stage = Path(temporary, "stage")
        _copy_sources(stage, modules)
        objects = linking.compile_runtime(compiler, defines, Path(temporary, "library"), modules)
        flash_bytes, ram_bytes = _make_libraries(compiler, objects, stage)
        if contents:
            model_bytes = _write_contents(contents, stage)
        else:
            model_bytes = 0 if model is None else _write_model(model, stage)
        harness = _make_harness(compiler, timed, None if half_only else objects, stage)
        values = {"target": chosen, "float_abi": float_abi, "half_only": half_only, "model": model}
        note = render(
            "cross/usage.txt.j2",
            harness=harness,
            extracts="keypoints" in modules,
            contents=contents,
            switch=frame_switch(timed),
            has_room_for_frame=has_room_for_frame(chosen),
            **values,
        )
        (stage / "halfhash-usage.txt").write_bytes(note)
        files = _publish(stage, folder)

    return Build(
        target=target,
        float_abi=float_abi,
        half_only=half_only,
        flash_bytes=flash_bytes + model_bytes,
        model_bytes=model_bytes,
        ram_bytes=ram_bytes,
        harness=folder / harness if harness else None,
        files=files,
    )


def _copy_sources(stage: Path, modules: Sequence[str]) -> None:
    # File by file, since a copy of a read-only installation would keep its modes.
    for part in ("include", "hosted", "src", "harness"):
        for source in (RUNTIME / part).rglob("*.*"):
            copy = stage / _SOURCES / source.relative_to(RUNTIME)
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source, copy)
    for header in headers_of(modules):
        shutil.copyfile(header, stage / header.name)


def _make_libraries(compiler: Compiler, objects: list[Path], stage: Path) -> tuple[int, int]:
    """Returns the bytes of flash and of static RAM."""
    compiler.archive(objects, stage / "libhalfhash.a")
    if compiler.target.system == "android":
        linking.link_android_library(compiler, objects, stage / "libhalfhash.so")
    if compiler.target.system == "wasm":
        module = stage / "halfhash.wasm"
        linking.link_wasm_module(compiler, objects, module)
        return module.stat().st_size, linking.WASM_MEMORY_BYTES
    found = [section for path in objects for section in sections(path.read_bytes())]
    return sum(s.size for s in found if s.is_stored), sum(s.size for s in found if s.is_variable)


def _write_model(model: Model, stage: Path) -> int:
    path, blob = stage / BLOB_NAME, blob_of(model._spec)
    path.write_bytes(blob.tobytes())
    path.with_suffix(".h").write_bytes(render("cross/blob.h.j2", model=model, blob=blob))
    return blob.size


def _write_contents(contents: Contents, stage: Path) -> int:
    path = stage / BLOB_NAME
    path.write_bytes(contents.blob)
    blob = None if contents.why_not_source else np.frombuffer(contents.blob, np.uint8)
    values = {"contents": contents, "model": contents.model, "blob": blob, **contents.values}
    path.with_suffix(".h").write_bytes(render("cross/saved.h.j2", **values))
    return len(contents.blob)


def _make_harness(
    compiler: Compiler, timed: Model | Gallery, whole_runtime: list[Path] | None, stage: Path
) -> str | None:
    """Returns the executable's name, if one can be linked."""
    target = compiler.target
    data = stage / _SOURCES / "harness" / "harness_data.c"
    data.write_bytes(harness_data(timed, target.board.ram_bytes if target.board else None))
    if target.system not in SUFFIXES:
        return None
    # Linked elsewhere, since a linker may leave other files beside its output.
    folder = stage.parent / "harness"
    # It times a projection too, so it takes every kind whatever the model is.
    modules = GALLERY_MODULES if isinstance(timed, Gallery) else modules_for(timed._spec)
    objects = whole_runtime or linking.compile_runtime(compiler, [], folder / "runtime", modules)
    runtime = [path for path in objects if path.stem in modules]
    linked = link_harness(compiler, runtime, data, folder, frame_switch(timed))
    return linked.rename(stage / linked.name).name if linked else None


def _publish(stage: Path, folder: Path) -> tuple[Path, ...]:
    staged = {p.relative_to(stage).as_posix(): p for p in sorted(stage.rglob("*")) if p.is_file()}
    contents = {name: source.read_bytes() for name, source in staged.items()}
    # A source that an earlier release left there would break `cc src/*.c`.
    write_folder(folder, contents, prune=_SOURCES)
    for name, source in staged.items():
        if os.access(source, os.X_OK):
            shutil.copymode(source, folder / name)
    return tuple(folder / name for name in staged)
