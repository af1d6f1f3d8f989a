"""`halfhash gallery`"""

import os
import warnings
from collections import defaultdict
from pathlib import Path
from typing import Annotated, Any

import typer

from halfhash import Gallery
from halfhash._files import check_output
from halfhash._pixels import Image
from halfhash.bindings import MAX_PICTURE_KEYPOINTS, kind_of_file, pixel_model, with_article
from halfhash.cli._arguments import (
    Json,
    Replace,
    check_collection_output,
    check_stdout_is_free,
    error_context,
    keypoints_option,
)
from halfhash.cli._output.console import plural, print_json, print_written
from halfhash.cli._output.galleries import gallery_json
from halfhash.cli._photo_batch import (
    Skipped,
    map_photos,
    read_or_reason,
    skipped_json,
    skipped_note,
)
from halfhash.data import photo_files

_MAX_LISTED = 5


def gallery(
    sources: Annotated[
        list[Path],
        typer.Argument(
            metavar="PICTURES",
            help="Pictures, or folders of them. A gallery among them is the one to start from, "
            "and any others are merged into it.",
        ),
    ],
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="FILE", help="The .hhg gallery file to write.")
    ],
    remove: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME", help="A picture to remove, before any is added. Repeat it for more."
        ),
    ] = None,
    model_name: Annotated[
        str | None,
        typer.Option("--model", "-m", metavar="MODEL", help="A pixel model, for a new gallery."),
    ] = None,
    n_keypoints: Annotated[
        int | None,
        keypoints_option(
            "The most to keep of a picture, for a new gallery.", MAX_PICTURE_KEYPOINTS
        ),
    ] = None,
    replace: Replace = False,
    as_json: Json = False,
) -> None:
    """Store pictures in a gallery, or add to or remove from one."""
    check_stdout_is_free(as_json, output)
    check_output(output)
    galleries = _galleries_among(sources)
    start, others = next(iter(galleries), None), galleries[1:]
    if remove and start is None:
        raise ValueError("--remove needs a gallery to remove from. Give it as the first argument.")
    pictures = [source for source in sources if source not in galleries]
    names = _name_files(pictures, output)
    inputs = [*names, *others, *([Path(model_name)] if model_name else [])]
    check_collection_output(output, "gallery", start, inputs, replace)
    _check_names_differ(names)

    built = _starting_gallery(start, model_name, n_keypoints)
    n_removed = _remove(built, remove or [])
    n_before = len(built)
    n_merged = sum(_merge(built, other) for other in others)
    added, skipped = _add(built, names) if pictures else ([], {})
    built.save(output)

    n_added = len(built) - n_before
    counts = {"added": n_added, "replaced": n_merged + len(added) - n_added, "removed": n_removed}
    if as_json:
        changes = {f"n_{change}": count for change, count in counts.items()}
        listed = [{"name": names[file], "path": str(file)} for file in added]
        files = {"pictures": listed, "skipped": skipped_json(skipped)}
        print_json({"path": str(output)} | gallery_json(built) | changes | files)
        return
    content = plural(len(built), "picture")
    if start is not None:
        content += f" ({', '.join(f'{count:,} {change}' for change, count in counts.items())})"
    print_written(output, content + skipped_note(skipped))


def _galleries_among(sources: list[Path]) -> list[Path]:
    kinds = {source: kind_of_file(source) for source in sources}
    for source, kind in kinds.items():
        if kind not in (None, "gallery"):
            remedy = "Pass it as --model" if kind == "model" else "Give pictures or a gallery"
            raise ValueError(f"{source} is {with_article(kind)}, and not a picture. {remedy}.")
        if kind is None and source.suffix.lower() == ".hhg":
            Gallery.load(source)  # To skip a damaged gallery would lose its pictures.
    return [source for source, kind in kinds.items() if kind]


def _name_files(sources: list[Path], output: Path) -> dict[Path, str]:
    """A name is the file's path below its source, without the extension.

    It does not depend on the other files, so a later run gives the same.
    """
    named: dict[str, tuple[Path, str]] = {}
    for source in sources:
        root = source if source.is_dir() else source.parent
        for file in photo_files(source):
            name = file.relative_to(root).with_name(file.stem).as_posix()
            # An earlier run's output may lie among the pictures.
            is_output = file.suffix.lower() == ".hhg" or _is_gallery_at(output, file)
            if not is_output:
                named.setdefault(os.path.realpath(file), (file, name))
    return dict(named.values())


def _is_gallery_at(output: Path, file: Path) -> bool:
    return output.exists() and file.samefile(output) and kind_of_file(output) == "gallery"


def _check_names_differ(names: dict[Path, str]) -> None:
    files_of = defaultdict(list)
    for file, name in names.items():
        files_of[name].append(file)
    for name, files in files_of.items():
        if len(files) == 1:
            continue
        # A caption or a sidecar file may share a picture's name.
        pictures = [file for file in files if not isinstance(read_or_reason(file), str)]
        if len(pictures) > 1:
            first, second, *_ = pictures
            folder = "" if first.parent == second.parent else ", or give a folder that holds both"
            raise ValueError(
                f"{first} and {second} would both be named {name!r}. Rename one{folder}."
            )


def _starting_gallery(start: Path | None, model: str | None, n_keypoints: int | None) -> Gallery:
    if start is None:
        given: dict[str, Any] = {"model": model, "n_keypoints": n_keypoints}
        return Gallery(**{key: value for key, value in given.items() if value is not None})
    built = Gallery.load(start)
    with error_context(f"use {start}"):
        built.check()
    if n_keypoints not in (None, built.n_keypoints):
        raise ValueError(
            f"{start} keeps {built.n_keypoints:,} keypoints a picture, for good. "
            "Leave out --keypoints."
        )
    if model is not None and pixel_model(model).fingerprint != built.model.fingerprint:
        raise ValueError(f"{start} has another model than {model}, for good. Leave out --model.")
    return built


def _remove(built: Gallery, names: list[str]) -> int:
    held = set(built.names)
    if absent := [name for name in names if name not in held]:
        raise ValueError(
            f"The gallery has no picture named {_listed(absent)}. A name has no extension, and "
            "`halfhash inspect` lists them."
        )
    for name in set(names):
        built.remove(name)
    return len(set(names))


def _merge(built: Gallery, source: Path) -> int:
    other = Gallery.load(source)
    with error_context(f"add {source}"):
        built.merge(other)
    return len(other)


def _add(built: Gallery, names: dict[Path, str]) -> tuple[list[Path], Skipped]:
    def add_one(file: Path, image: Image) -> None:
        with error_context(f"add {file}"):
            built.add(names[file], image)

    held = set(built.names)
    # On one thread, so that the same pictures always give the same file.
    added, skipped = map_photos(add_one, list(names), "Adding", jobs=1)
    if replaced := [names[file] for file in added if names[file] in held]:
        warnings.warn(f"Replaced the gallery's {_listed(replaced)}.", stacklevel=2)
    return list(added), skipped


def _listed(names: list[str]) -> str:
    more = f" and {len(names) - _MAX_LISTED:,} more" if len(names) > _MAX_LISTED else ""
    return ", ".join(map(repr, names[:_MAX_LISTED])) + more
