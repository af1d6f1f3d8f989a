"""`halfhash find`"""

import warnings
from pathlib import Path
from typing import Annotated, NamedTuple

import typer

import halfhash
from halfhash import Gallery, Sighting
from halfhash._photos import read_photo
from halfhash._pixels import Image
from halfhash.cli._arguments import Jobs, Json, check_stdout_is_free, error_context, plot_option
from halfhash.cli._output.console import (
    is_stdout,
    one_line,
    plural,
    print_json,
    print_line,
    print_written,
)
from halfhash.cli._output.galleries import sighting_json, sighting_line
from halfhash.cli._photo_batch import map_photos, skipped_json, skipped_note
from halfhash.data import photo_files

_MAX_PLOTTED = 4


class _Seen(NamedTuple):
    size: tuple[int, ...]
    sightings: list[Sighting]


def find(
    gallery_name: Annotated[str, typer.Argument(metavar="GALLERY", help="A .hhg file.")],
    sources: Annotated[
        list[Path], typer.Argument(metavar="PHOTO", help="Photos, or folders of them.")
    ],
    plot: Annotated[
        Path | None, plot_option(f"outlines and names on the first {_MAX_PLOTTED} photos")
    ] = None,
    jobs: Jobs = None,
    as_json: Json = False,
) -> None:
    """Find a gallery's pictures in photos."""
    check_stdout_is_free(as_json, plot)
    gallery = Gallery.load(gallery_name)
    # Opening reads only the file's start, and damage would pass for pictures that are not there.
    with error_context(f"use {gallery_name}"):
        gallery.check()
    files = [f for f in photo_files(sources) if f.suffix.lower() != ".hhg" or f in sources]
    if plot:
        halfhash.evaluation.check_picture_output(plot, [gallery_name, *files])
    if not len(gallery):
        warnings.warn(f"{gallery_name} holds no pictures, so none can be found.", stacklevel=2)

    def find_in(file: Path, image: Image) -> _Seen:
        return _Seen(image.shape[1::-1], gallery.find(image))

    found, skipped = map_photos(find_in, files, "Finding", jobs)
    if plot:
        _draw(plot, dict(list(found.items())[:_MAX_PLOTTED]))
    if as_json:
        photos = [_describe(file, seen) for file, seen in found.items()]
        print_json({"n_pictures": len(gallery), "photos": photos, "skipped": skipped_json(skipped)})
    elif not is_stdout(plot):
        for file, seen in found.items():
            print_line(_title(file, seen))
            for sighting in seen.sightings:
                print_line(f"  {sighting_line(sighting)}")
        if len(files) > 1:
            n_showing = sum(bool(seen.sightings) for seen in found.values())
            summary = f"Found pictures in {n_showing:,} of {plural(len(found), 'photo')}"
            print_line(f"{summary}{skipped_note(skipped)}.")
        if plot:
            first = f" of the first {_MAX_PLOTTED} photos" * (len(found) > _MAX_PLOTTED)
            print_written(plot, f"the outlines{first}")


def _title(file: Path | str, seen: _Seen) -> str:
    count = len(seen.sightings)
    return f"{one_line(file)}: {plural(count, 'picture') if count else 'no picture'} found"


def _draw(path: Path, found: dict[Path, _Seen]) -> None:
    from halfhash.evaluation import Panel, draw_sightings

    panels = [Panel(read_photo(f), seen.size, _title(f.name, seen)) for f, seen in found.items()]
    draw_sightings(path, panels, [seen.sightings for seen in found.values()])


def _describe(file: Path, seen: _Seen) -> dict[str, object]:
    width, height = seen.size
    sightings = list(map(sighting_json, seen.sightings))
    return {"path": str(file), "width": width, "height": height, "sightings": sightings}
