"""Reconstruct scenes from halfhash's matches and from COLMAP's, for docs/benchmarks/pictures.md."""

import shutil
import time
from collections.abc import Callable, Iterator
from functools import partial
from itertools import combinations
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pycolmap
from numpy.typing import NDArray
from scipy.spatial.transform import Rotation

import halfhash
from benchmarks.common.reporting import DOCS, fill_page, markdown_table, parse_sections
from halfhash.cli._app import app
from halfhash.evaluation import cpu_name

Array = NDArray[Any]

RATIO = 0.8
MAX_EPIPOLAR_PIXELS = 2


def reconstructions(data: Path) -> str:
    scenes = sorted((data / "solid").glob("*/"))
    heading = "Scene", "Keypoints", "Matched by", "Extract, s", "Match, s", "Registered", "Points"
    rows = [row for scene in scenes for row in _scene_rows(scene)]
    table = markdown_table((*heading, "Rotation error", "Direction error"), rows)
    return f"{table}\n\nMeasured with pycolmap {pycolmap.__version__} on {cpu_name()}."


def _scene_rows(scene: Path) -> Iterator[tuple[object, ...]]:
    with TemporaryDirectory() as scratch:
        photos, sift, coded, pixels = (
            Path(scratch, name) for name in ("photos", "sift.db", "coded.db", "pixels.db")
        )
        shutil.copytree(scene, photos, ignore=shutil.ignore_patterns("*.camera"))
        photos.chmod(0o700)
        find_sift = _seconds(
            pycolmap.extract_features,
            sift,
            photos,
            camera_mode=pycolmap.CameraMode.SINGLE,
            extraction_options={"num_threads": 1},
        )
        find_pixels = sum(_seconds(halfhash.extract, p, n_keypoints=8192) for p in photos.iterdir())
        match_coded = _seconds(_command, sift, "-o", coded)
        match_pixels = _seconds(_command, photos, "--single-camera", "-o", pixels) - find_pixels
        options = {"num_threads": 1, "skip_geometric_verification": True}
        match_sift = _seconds(pycolmap.match_exhaustive, sift, options)
        for *names, database, extraction, matching in [
            ("SIFT", "COLMAP", sift, find_sift, match_sift),
            ("SIFT", "`sift-256`", coded, find_sift, match_coded),
            ("Pixels", "`pixels-256`", pixels, find_pixels, match_pixels),
        ]:
            times = f"{extraction:.2f}", f"{matching:.2f}"
            yield scene.name, *names, *times, *_reconstruct(database, photos, scene)


def _command(*words: object) -> None:
    app(["colmap", "--jobs", "1", *map(str, words)], standalone_mode=False)


def _seconds(call: Callable[..., object], *arguments: Any, **options: Any) -> float:
    start = time.process_time()
    call(*arguments, **options)
    return time.process_time() - start


def _reconstruct(database: Path, photos: Path, scene: Path) -> tuple[str, ...]:
    with pycolmap.Database.open(database) as opened:
        opened.clear_two_view_geometries()
    pycolmap.geometric_verification(database, {"num_threads": 1})
    options = {"num_threads": 1, "random_seed": 0}
    models = pycolmap.incremental_mapping(database, photos, database.with_suffix(""), options)
    model = max(models.values(), key=pycolmap.Reconstruction.num_reg_images)
    images = [model.image(image) for image in model.reg_image_ids()]
    found = [image.cam_from_world().matrix() for image in images]
    cameras = (np.loadtxt((scene / image.name).with_suffix(".camera")) for image in images)
    true = [np.column_stack([camera[3:6], camera[6]]) for camera in cameras]
    errors = np.median(list(map(_pose_error, combinations(found, 2), combinations(true, 2))), 0)
    registered = f"{len(images)} of {len(list(photos.iterdir()))}"
    return registered, f"{model.num_points3D():,}", *(f"{error:.2f}°" for error in errors)


def _pose_error(found: tuple[Array, Array], true: tuple[Array, Array]) -> Array:
    """In degrees: of the rotation between two cameras, and of the direction from one to another."""
    (rotation, direction), (true_rotation, true_direction) = _relative(*found), _relative(*true)
    turn = Rotation.from_matrix(rotation @ true_rotation.T).magnitude()
    return np.degrees([turn, np.arccos(min(direction @ true_direction, 1))])


def _relative(a: Array, b: Array) -> tuple[Array, Array]:
    rotation = b[:, :3] @ a[:, :3].T
    translation = b[:, 3] - rotation @ a[:, 3]
    return rotation, translation / np.linalg.norm(translation)


def right_matches(data: Path) -> str:
    matchers = {"Uncoded": _match_uncoded} | {
        f"`{name}`": partial(_match_coded, halfhash.load(name))
        for name in ("sift-256", "sift-128", "sift-64")
    }
    counts = {name: np.zeros(2, int) for name in matchers}
    with TemporaryDirectory() as scratch:
        # COLMAP changes a database that it opens.
        copy = shutil.copyfile(data / "formats/colmap_maupertuis.db", Path(scratch, "copy.db"))
        with pycolmap.Database.open(copy) as database:
            for pair, geometry in zip(*database.read_two_view_geometries(), strict=True):
                images = pycolmap.pair_id_to_image_pair(pair)
                rows = [np.array(database.read_descriptors(image).data) for image in images]
                a, b = (database.read_keypoints(image)[:, :2].astype(float) for image in images)
                for name, match in matchers.items():
                    in_a, in_b = match(*rows).T
                    errors = pycolmap.compute_squared_sampson_error(a[in_a], b[in_b], geometry.F)
                    counts[name] += len(in_a), np.sum(np.sqrt(errors) < MAX_EPIPOLAR_PIXELS)
    table = [(name, f"{found:,}", f"{right:,}") for name, (found, right) in counts.items()]
    return markdown_table(("COLMAP's SIFT", "Matches", "Right"), table)


def _match_coded(model: halfhash.Model, a: Array, b: Array) -> Array:
    return halfhash.match(model.encode(a), model.encode(b), RATIO)


def _match_uncoded(a: Array, b: Array) -> Array:
    a, b = a.astype(np.float32), b.astype(np.float32)
    squared = (a * a).sum(axis=1)[:, None] + (b * b).sum(axis=1) - 2 * a @ b.T
    nearest, rows = squared.argmin(axis=1), np.arange(len(a))
    best, second = np.partition(squared, 1, axis=1)[:, :2].T
    kept = (best < RATIO**2 * second) & (squared.argmin(axis=0)[nearest] == rows)
    return np.column_stack([rows, nearest])[kept]


SECTIONS = {"right-matches": right_matches, "reconstructions": reconstructions}


def main() -> None:
    names, data = parse_sections("benchmarks.colmap", __doc__, SECTIONS)
    pycolmap.logging.minloglevel = 2
    for name in names:
        fill_page(DOCS / "benchmarks/pictures.md", {name: SECTIONS[name](data)})


if __name__ == "__main__":
    main()
