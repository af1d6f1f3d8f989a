"""`halfhash colmap`"""

import math
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import Annotated, NamedTuple

import typer

import halfhash
from halfhash import data
from halfhash._files import check_output
from halfhash._progress import task
from halfhash.bindings import pixel_model
from halfhash.cli._arguments import Jobs, Json, Replace, check_stdout_is_free, keypoints_option
from halfhash.cli._output.console import as_hex, is_stdout, plural, print_json, print_written
from halfhash.cli._photo_batch import Skipped, map_photos, skipped_json, skipped_note

# COLMAP's own default.
_N_KEYPOINTS = 8192


class _Scene(NamedTuple):
    """The codes of each image id, and where their matches go."""

    codes: dict[int, data.Spilled]
    write: data.WritePair
    skipped: Skipped


def colmap(
    source: Annotated[
        Path, typer.Argument(metavar="DATABASE|FOLDER", help="A COLMAP database, or photos.")
    ],
    output: Annotated[
        Path,
        typer.Option("--output", "-o", metavar="FILE", help="A new .db, or a match list as .txt."),
    ],
    model_name: Annotated[
        str | None,
        typer.Option(
            "--model",
            "-m",
            metavar="MODEL",
            help="The default is sift-256 for a database, and pixels-256 for photos.",
        ),
    ] = None,
    n_keypoints: Annotated[
        int | None, keypoints_option(f"The most to find in a photo, by default {_N_KEYPOINTS:,}.")
    ] = None,
    single_camera: Annotated[
        bool, typer.Option("--single-camera", help="Photos of one size share their camera.")
    ] = False,
    ratio: Annotated[
        float,
        typer.Option(
            metavar="R", min=0.001, max=1, help="The nearest must be under R times the second."
        ),
    ] = 0.8,
    replace: Replace = False,
    jobs: Jobs = None,
    as_json: Json = False,
) -> None:
    """Match all pairs of a scene's images for COLMAP."""
    source.stat()
    check_stdout_is_free(as_json, output)
    model_name = model_name or ("pixels-256" if source.is_dir() else "sift-256")
    model = halfhash.load(model_name)
    _check_output(output, [source, Path(model_name)], replace)
    if source.is_dir():
        scene = _from_photos(source, output, model, n_keypoints, single_camera, jobs)
    elif n_keypoints or single_camera:
        raise ValueError(
            "--keypoints and --single-camera are for photos, and a database has its own keypoints "
            "and cameras. Leave them out."
        )
    else:
        scene = _from_database(source, output, model)
    with scene as (codes, write, skipped):
        if len(codes) < 2:
            raise ValueError(f"{source} has only one usable image, and matching needs two or more.")
        n_matches = data.match_all_pairs(codes, ratio, jobs, write)

    n_pairs = math.comb(len(codes), 2)
    if as_json:
        counts = {"n_images": len(codes), "n_pairs": n_pairs, "n_matches": n_matches}
        about = {"fingerprint": as_hex(model.fingerprint), "skipped": skipped_json(skipped)}
        print_json({"path": str(output), **counts, **about})
        return
    content = f"{n_matches:,} unverified match{'' if n_matches == 1 else 'es'}"
    content += f" in {plural(n_pairs, 'pair')} of {len(codes):,} images"
    print_written(output, content + skipped_note(skipped))


def _is_database(path: Path) -> bool:
    return path.suffix.lower() in data.COLMAP_SUFFIXES


def _check_output(output: Path, inputs: list[Path], replace: bool) -> None:
    check_output(output, inputs)
    if _is_database(output):
        data.check_database_output(output)
    elif is_stdout(output):
        return
    elif output.suffix.lower() != ".txt":
        raise ValueError(f"Cannot write {output}. End it in .db, or in .txt for a match list.")
    if output.is_file() and not replace:
        raise ValueError(f"{output} exists. Give the output another name, or pass --replace.")


@contextmanager
def _from_photos(
    folder: Path,
    output: Path,
    model: halfhash.Model,
    n_keypoints: int | None,
    single_camera: bool,
    jobs: int | None,
) -> Iterator[_Scene]:
    if not _is_database(output):
        raise ValueError("A match list holds no keypoints, so photos need a database. Write a .db.")
    if model._front_end is None:
        raise ValueError(
            "Photos need a pixel model, such as pixels-256. For SIFT, run colmap "
            "feature_extractor, and give its database in place of the folder."
        )
    # An earlier run's output may lie among the photos.
    files = [file for file in data.photo_files(folder) if not _is_database(file)]
    check_output(output, files)
    with data.spilling() as spill:
        describe = partial(
            data.describe_photo,
            model=pixel_model(model),
            n_keypoints=n_keypoints or _N_KEYPOINTS,
            single_camera=single_camera,
            spill=spill,
        )
        found, skipped = map_photos(describe, files, "Extracting", jobs)
        photos = {file.relative_to(folder).as_posix(): photo for file, photo in found.items()}
        codes = {image: photo.codes for image, photo in enumerate(photos.values(), 1)}
        with data.database_of_photos(output, photos) as write:
            yield _Scene(codes, write, skipped)


@contextmanager
def _from_database(file: Path, output: Path, model: halfhash.Model) -> Iterator[_Scene]:
    with data.spilling() as spill, ExitStack() as writer:
        # The input is closed before the matching, whose errors are not the input's.
        with data.errors_with_filename(file), data.open_database(file) as database:
            _check_model(model, database)
            names = database.names()
            if _is_database(output):
                write = writer.enter_context(data.database_copy(output, database))
            else:
                write = writer.enter_context(data.match_list(output, names))
                if database.has_matches():
                    warnings.warn(
                        f"{file} already holds matches, and COLMAP will not import this list's "
                        "over them. To replace them, write a .db.",
                        stacklevel=2,
                    )
            codes = {}
            with task("Encoding", len(names)) as advance:
                for image in names:
                    codes[image] = spill(model.encode(database.descriptors(image)))
                    advance(1)
        yield _Scene(codes, write, {})


def _check_model(model: halfhash.Model, database: data.Database) -> None:
    # ALIKED's rows and the pixel front end's have 128 features too, so the length proves nothing.
    if model._front_end is not None:
        cause = "a pixel model codes only halfhash's own keypoints"
    elif model.n_features != database.n_features:
        cause = f"the model takes {plural(model.n_features, 'feature')}"
    elif not database.is_sift and model.fingerprint in _sift_fingerprints():
        cause = "the model is for SIFT"
    else:
        return
    kind = "SIFT's" if database.is_sift else f"{database.n_features} floats"
    remedy = "Leave --model out" if database.is_sift else "Run halfhash train on it for a --model"
    raise ValueError(f"its descriptors are {kind}, and {cause}. {remedy}.")


def _sift_fingerprints() -> list[int]:
    return [halfhash.load(f"sift-{n_bits}").fingerprint for n_bits in (64, 128, 256)]
