"""`halfhash extract`"""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import numpy as np
import typer

import halfhash
from halfhash._files import check_output, together
from halfhash._photos import read_photo
from halfhash._pixels import Image
from halfhash.bindings import pixel_model
from halfhash.cli._arguments import (
    Jobs,
    Json,
    check_stdout_is_free,
    error_context,
    keypoints_option,
    plot_option,
)
from halfhash.cli._output.console import as_hex, plural, print_json, print_written
from halfhash.cli._photo_batch import map_photos, skipped_json, skipped_note
from halfhash.data import (
    KEYPOINT_SUFFIXES,
    PhotoKeypoints,
    check_keypoints_output,
    photo_files,
    photo_names,
    save_keypoints,
)

_MAX_PLOTTED = 4


def extract(
    sources: Annotated[
        list[Path], typer.Argument(metavar="PHOTO", help="Photos, or folders of them.")
    ],
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="FILE", help="An .npz or .h5 file.")
    ],
    model_name: Annotated[
        str,
        typer.Option("--model", "-m", metavar="MODEL", help="A pixel model: bundled, or a .hhm."),
    ] = "pixels-256",
    n_keypoints: Annotated[int, keypoints_option("The most to find in a photo.")] = 1000,
    mask: Annotated[
        Path | None,
        typer.Option(
            metavar="IMAGE", help="An image of the photos' size, black where no keypoint may lie."
        ),
    ] = None,
    with_rows: Annotated[
        bool, typer.Option("--rows", help="Also store the 128 bytes that each code is made from.")
    ] = False,
    plot: Annotated[
        Path | None, plot_option(f"the keypoints of the first {_MAX_PLOTTED} photos")
    ] = None,
    jobs: Jobs = None,
    as_json: Json = False,
) -> None:
    """Find keypoints and their codes in photos."""
    check_stdout_is_free(as_json, output)
    check_keypoints_output(output)
    # An earlier run's output may lie among the photos.
    files = [
        file
        for file in photo_files(sources)
        if file.suffix.lower() not in KEYPOINT_SUFFIXES or file in sources
    ]
    inputs = [Path(model_name), *files, *([mask] if mask else [])]
    check_output(output, inputs)
    if plot:
        halfhash.evaluation.check_picture_output(plot, inputs)
    model = pixel_model(model_name)
    allowed = None if mask is None else np.atleast_3d(read_photo(mask)).max(axis=2)
    names = dict(zip(files, photo_names(sources, files), strict=True))

    def extract_one(file: Path, image: Image) -> PhotoKeypoints:
        with error_context(f"extract from {file}"):
            keypoints = halfhash.extract(image, model, n_keypoints, allowed)
        if not with_rows:  # They would take most of the memory.
            keypoints = replace(keypoints, rows=np.empty((len(keypoints), 0), np.uint8))
        return PhotoKeypoints(names[file], image.shape[1::-1], keypoints)

    found, skipped = map_photos(extract_one, files, "Extracting", jobs)
    photos = list(found.values())
    with together():
        save_keypoints(output, model, photos, with_rows=with_rows)
        if plot:
            _draw(plot, dict(list(found.items())[:_MAX_PLOTTED]))
    total = sum(len(photo.keypoints) for photo in photos)
    if as_json:
        print_json(
            {
                "path": str(output),
                "n_keypoints": total,
                "n_bits": model.n_bits,
                "n_bytes": model.n_bytes,
                "fingerprint": as_hex(model.fingerprint),
                "photos": [_describe(file, photo) for file, photo in found.items()],
                "skipped": skipped_json(skipped),
            }
        )
        return
    content = f"{plural(total, 'keypoint')} of {plural(len(photos), 'photo')}"
    content += f", with codes of {plural(model.n_bits, 'bit')}"
    print_written(output, content + skipped_note(skipped))
    if plot:
        shown = "the photos" if len(photos) <= _MAX_PLOTTED else f"the first {_MAX_PLOTTED} photos"
        print_written(plot, f"the keypoints, drawn on {shown}", beside=output)


def _draw(path: Path, photos: dict[Path, PhotoKeypoints]) -> None:
    from halfhash.evaluation import Panel, draw_keypoints

    panels = [
        Panel(read_photo(file), p.size, f"{plural(len(p.keypoints), 'keypoint')} in {p.name}")
        for file, p in photos.items()
    ]
    draw_keypoints(path, panels, [photo.keypoints for photo in photos.values()])


def _describe(file: Path, photo: PhotoKeypoints) -> dict[str, object]:
    width, height = photo.size
    return {
        "name": photo.name,
        "path": str(file),
        "width": width,
        "height": height,
        "n_keypoints": len(photo.keypoints),
    }
