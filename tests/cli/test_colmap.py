"""`halfhash colmap`, with pycolmap as the reader of what it writes."""

import json
import os
import shutil
import sqlite3
import tracemalloc
from contextlib import closing, contextmanager
from itertools import combinations
from pathlib import Path

import numpy as np
import PIL.Image
import pycolmap
import pytest
from scipy.spatial.distance import pdist
from scipy.spatial.transform import Rotation

import halfhash
from halfhash.cli import _app
from halfhash.data._colmap import pairs
from tests.support import shared
from tests.support.models import half_model
from tests.support.scenes import texture

IDS = 2, 7, 100_000
N_POINTS = 60
pycolmap.logging.minloglevel = 2


def write_features(path, names=("a.jpg", "b.jpg", "in/é.jpg")):
    """Each image shows the same points in its own order. Return those orders."""
    random = np.random.default_rng(0)
    rows = random.integers(0, 256, (N_POINTS, 128), np.uint8)
    orders = {image: random.permutation(N_POINTS) for image in IDS}
    with pycolmap.Database.open(path) as database:
        camera = pycolmap.Camera(model="SIMPLE_PINHOLE", width=9, height=9, params=[9, 4, 4])
        camera.camera_id = database.write_camera(camera)
        rig = pycolmap.Rig()
        rig.add_ref_sensor(camera.sensor_id)
        rig_id = database.write_rig(rig)
        for image_id, name in zip(IDS, names, strict=True):
            image = pycolmap.Image(name=name, camera_id=camera.camera_id, image_id=image_id)
            database.write_image(image, use_image_id=True)
            frame = pycolmap.Frame(rig_id=rig_id)
            frame.add_data_id(image.data_id)
            database.write_frame(frame)
            database.write_keypoints(image_id, random.random((N_POINTS, 2), np.float32))
            sift = pycolmap.FeatureExtractorType.SIFT, rows[orders[image_id]]
            database.write_descriptors(image_id, pycolmap.FeatureDescriptors(*sift))
    return orders


def change(path, script):
    with closing(sqlite3.connect(path)) as database:
        database.executescript(script)


def contents():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def assert_all_points_match(orders, a, b, matches):
    assert len(matches) == N_POINTS
    np.testing.assert_array_equal(orders[a][matches[:, 0]], orders[b][matches[:, 1]])


def save_photo(name, pixels=None, main=None, camera=None):
    exif = PIL.Image.Exif()
    exif.update(main or {})
    if camera:
        exif[0x8769] = camera
    Path("photos", name).parent.mkdir(parents=True, exist_ok=True)
    image = PIL.Image.fromarray(texture() if pixels is None else pixels)
    image.save(Path("photos", name), exif=exif)


def test_a_copy_gets_new_matches_and_keeps_its_rigs(cli):
    orders = write_features("in.db")
    with pycolmap.Database.open("in.db") as database:
        database.write_matches(2, 7, np.zeros((1, 2), np.uint32))
        database.write_two_view_geometry(2, 7, pycolmap.TwoViewGeometry(config=2))
    before = contents()
    printed = json.loads(cli("colmap", "in.db", "-o", "out.db", "--json").out)
    assert (printed["n_images"], printed["n_pairs"], printed["n_matches"]) == (3, 3, 3 * N_POINTS)
    assert contents() == before | {Path("out.db"): Path("out.db").read_bytes()}
    with pycolmap.Database.open("out.db") as database:
        assert (database.num_rigs(), database.num_frames()) == (1, 3)
        assert not database.exists_two_view_geometry(2, 7)
        for a, b in combinations(IDS, 2):
            assert_all_points_match(orders, a, b, database.read_matches(a, b))


def test_changes_in_the_inputs_log_are_copied_and_left_there(cli):
    write_features("in.db")
    with closing(sqlite3.connect("in.db")) as writer:
        writer.executescript("UPDATE images SET name = 'new.jpg' WHERE image_id = 2")
        before = contents()
        assert before[Path("in.db-wal")]
        cli("colmap", "in.db", "-o", "out.db")
        assert contents() == before | {Path("out.db"): Path("out.db").read_bytes()}
    with pycolmap.Database.open("out.db") as database:
        assert database.read_image(2).name == "new.jpg"


def test_a_match_list_has_names_then_indices_then_a_blank_line(cli):
    orders = write_features("in.db")
    cli("colmap", "in.db", "-o", "out.txt")
    *blocks, end = (block.split("\n") for block in Path("out.txt").read_text("utf-8").split("\n\n"))
    assert end == [""]
    assert [block[0] for block in blocks] == ["a.jpg b.jpg", "a.jpg in/é.jpg", "b.jpg in/é.jpg"]
    for (a, b), block in zip(combinations(IDS, 2), blocks, strict=True):
        assert_all_points_match(orders, a, b, np.loadtxt(block[1:], int))


def test_a_list_that_colmap_would_skip_gets_a_warning(cli):
    write_features("in.db")
    cli("colmap", "in.db", "-o", "matched.db")
    with pytest.raises(UserWarning, match="already holds matches"):
        cli("colmap", "matched.db", "-o", "out.txt")


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("in.db -o in.db --replace", "also an input"),
        ("in.db -o old.db", "--replace"),
        ("in.db -o open.db --replace", "open.db-wal"),
        ("in.db -o new.csv", ".txt"),
        ("in.db -o new.txt", "'a b.jpg' has white space"),
        ("in.db -o new.db -m pixels-256", "a pixel model"),
        ("in.db -o new.db -m narrow.hhm", "24 features"),
        ("in.db -o new.db -n 5", "for photos"),
        ("floats.db -o new.db", "the model is for SIFT"),
        ("cut.db -o old.db --replace", "Cannot read cut.db: the descriptors of image 7"),
        ("old.db -o new.db", "not a COLMAP database"),
        ("absent -o new.db", "No such file"),
        ("photos -o new.db", "only one usable image"),
        ("photos -o new.txt", "need a database"),
        ("photos -o new.db -m sift-256", "feature_extractor"),
    ],
)
def test_a_mistake_is_explained_and_no_file_changes(cli, command, expected):
    write_features("in.db", ["a b.jpg", "c.jpg", "d.jpg"])
    floats = f"UPDATE descriptors SET type = 1, cols = 512, data = zeroblob({512 * N_POINTS})"
    change(shutil.copy("in.db", "floats.db"), floats)
    change(shutil.copy("in.db", "cut.db"), "UPDATE descriptors SET data = x'00' WHERE image_id = 7")
    half_model(24, 8).save("narrow.hhm")
    save_photo("a.png")
    for name in ("old.db", "open.db-wal"):
        Path(name).write_text("kept")
    before = contents()
    assert expected in cli("colmap", *command.split(), status=1).err
    assert contents() == before


@pytest.mark.parametrize("output", ["old.db", "old.txt"])
def test_only_a_finished_run_replaces_the_output(cli, monkeypatch, output):
    def interrupt(*_, **__):
        raise KeyboardInterrupt

    write_features("in.db")
    Path(output).write_text("kept")
    before = contents()
    with monkeypatch.context() as patch:
        patch.setattr(pairs, "match", interrupt)
        cli("colmap", "in.db", "-o", output, "--replace", status=130)
    assert contents() == before
    cli("colmap", "in.db", "-o", output, "--replace")
    assert Path(output).read_bytes() != b"kept"


def test_memory_does_not_hold_every_images_codes():
    codes = np.random.default_rng(0).integers(0, 256, (16, 8192), np.uint8)
    tracemalloc.start()
    with pairs.spilling() as spill:
        images = {image: spill(codes.copy()) for image in range(40)}
        n_matches = pairs.match_all_pairs(images, 0.8, 2, lambda pair: None)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert n_matches == 16 * 40 * 39 // 2
    assert peak < 20 * codes.nbytes


@pytest.mark.parametrize("extension", ["png", "tif"])
def test_keypoints_lie_in_the_stored_pixels_half_a_pixel_on(cli, extension):
    for orientation in range(1, 9):
        save_photo(f"{orientation}.{extension}", main={0x0112: orientation})
    cli("colmap", "photos", "-o", "out.db", "-n", 50)
    expected = halfhash.extract(texture(), n_keypoints=50).points + 0.5
    with pycolmap.Database.open("out.db") as database:
        assert [(c.width, c.height) for c in database.read_all_cameras()] == [(200, 160)] * 8
        for image in range(1, 9):
            np.testing.assert_array_equal(database.read_keypoints(image)[:, :2], expected)


def test_cameras_are_those_that_colmap_infers(cli):
    maker = {0x010F: "Make", 0x0110: "Model"}
    save_photo("a.jpg", main=maker | {0x0112: 6}, camera={0xA405: 28})
    save_photo("b.jpg", main=maker, camera={0xA405: 28})
    save_photo("c.jpg", main=maker, camera={0xA405: 50})
    save_photo("d.jpg", camera={0xA405: 0})
    save_photo("e.jpg")
    cli("colmap", "photos", "-o", "out.db", "-n", 20)
    with pycolmap.Database.open("out.db") as database:
        images = database.read_all_images()
        assert [image.camera_id for image in images] == [1, 1, 2, 3, 4]
        for image in images:
            ours = database.read_camera(image.camera_id)
            theirs = pycolmap.infer_camera_from_image(Path("photos", image.name))
            assert ours.model == theirs.model
            assert ours.has_prior_focal_length == theirs.has_prior_focal_length
            np.testing.assert_allclose(ours.params, theirs.params, rtol=1e-4)


def test_a_shrunk_photos_focal_length_comes_from_its_sensor(cli):
    # A lens of 18 mm on a sensor 36 mm wide sees twice its focal length.
    for name in ("a.jpg", "b.jpg"):
        save_photo(name, camera={0x920A: 18.0, 0xA20E: 2540.0, 0xA210: 2, 0xA002: 3600})
    cli("colmap", "photos", "-o", "out.db", "--single-camera")
    with pycolmap.Database.open("out.db") as database:
        (camera,) = database.read_all_cameras()
    assert camera.focal_length == pytest.approx(100)


@pytest.mark.filterwarnings("ignore:Skipped")
def test_colmap_verifies_a_folder_with_odd_names_and_files(cli):
    save_photo("a b.png")
    save_photo("blank.png", np.zeros((64, 64), np.uint8))
    save_photo("in/é.png", np.rot90(texture()))
    save_photo(os.fsdecode(b"\xff.png"))
    Path("photos/notes.txt").write_text("No photo.")
    assert "4 images. Skipped 1 file" in cli("colmap", "photos", "-o", "photos/out.db").out
    with closing(sqlite3.connect("photos/out.db")) as database:
        names = [name for (name,) in database.execute("SELECT CAST(name AS BLOB) FROM images")]
    assert names == [b"a b.png", b"blank.png", "in/é.png".encode(), b"\xff.png"]
    pycolmap.geometric_verification("photos/out.db")
    with pycolmap.Database.open("photos/out.db") as database:
        assert database.exists_matches(1, 2)
        assert len(database.read_two_view_geometry(1, 3).inlier_matches) > 100


def test_every_long_step_reports_its_progress(cli, monkeypatch):
    @contextmanager
    def display(description, total):
        steps = []
        yield steps.append
        shown[description] = total, min(sum(steps), total)

    shown = {}
    monkeypatch.setattr(_app, "progress_bars", lambda: display)
    write_features("in.db")
    cli("colmap", "in.db", "-o", "a.db")
    n_pages, n_copied = shown.pop("Copying the database")
    assert n_pages == n_copied > 0
    assert shown == {"Encoding": (3, 3), "Matching": (3, 3)}
    for name in "abcd":
        save_photo(f"{name}.png")
    cli("colmap", "photos", "-o", "b.db", "-n", 20)
    assert (shown["Extracting"], shown["Matching"]) == ((4, 4), (6, 6))


@pytest.mark.parametrize("source", ["photos", "sift.db"])
def test_colmap_recovers_the_true_cameras(cli, source):
    scene = shared("data/solid/Herz-Jesus-P8")
    Path("photos").mkdir()
    for photo in sorted(scene.glob("*.png"))[:5]:
        shutil.copy(photo, "photos")
    if source == "sift.db":
        pycolmap.extract_features(source, "photos", camera_mode=pycolmap.CameraMode.SINGLE)
    before = contents()
    flags = ("-n", 2000, "--single-camera") if source == "photos" else ()
    cli("colmap", source, "-o", "out.db", *flags)
    assert contents() == before | {Path("out.db"): Path("out.db").read_bytes()}
    pycolmap.geometric_verification("out.db")
    options = {"num_threads": 1, "random_seed": 0}
    (model,) = pycolmap.incremental_mapping("out.db", "photos", "sparse", options).values()
    assert model.num_reg_images() == 5
    images = list(model.images.values())
    cameras = [np.loadtxt((scene / image.name).with_suffix(".camera")) for image in images]
    # Each gives the same turn from the model's axes to the true ones.
    turns = [
        Rotation.from_matrix(camera[3:6]).inv()
        * Rotation.from_matrix(image.cam_from_world().rotation.matrix())
        for image, camera in zip(images, cameras, strict=True)
    ]
    assert max(np.degrees((a.inv() * b).magnitude()) for a, b in combinations(turns, 2)) < 2
    # The model has its own scale.
    found = pdist([image.projection_center() for image in images])
    true = pdist([-camera[3:6].T @ camera[6] for camera in cameras])
    np.testing.assert_allclose(found / found.max(), true / true.max(), atol=0.02)
