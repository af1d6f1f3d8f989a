"""The timing harness, built for this machine."""

import json
import os
import re
import subprocess

import numpy as np
import pytest

from halfhash import Gallery, Model, load
from halfhash.bindings import STAGES, LinearBits, Spec, available_kernels
from halfhash.evaluation import read_device_reports
from halfhash.export._cross.harness import harness_data
from halfhash.export._cross.margin import within_margin
from tests.encoder_c.cache import compiled
from tests.export.galleries import ten_pictures
from tests.support import ROOT, oracle, program, run
from tests.support.models import MAKERS, byte_rows, half_model

RUNTIME = ROOT / "encoder_c"
HARNESS = RUNTIME / "harness"
FLAGS = ["-std=c99", "-Wall", "-Wextra", "-pedantic", "-Werror", "-fsanitize=address"]
INCLUDES = f"-I{RUNTIME / 'include'}", f"-I{HARNESS}"


@pytest.fixture(scope="module")
def objects():
    sources = *(RUNTIME / "src").glob("*.c"), HARNESS / "platform_posix.c"
    return [compiled(f"harness-{s.stem}", "clang", *FLAGS, *INCLUDES, "-c", s) for s in sources]


@pytest.fixture
def harness(objects, tmp_path):
    def call(data, *flags, timed=False):
        (tmp_path / "data.c").write_bytes(data)
        files = *objects, HARNESS / "harness.c", tmp_path / "data.c"
        run(program("clang"), *FLAGS, *INCLUDES, *flags, *files, "-o", tmp_path / "harness")
        environment = os.environ | ({} if timed else {"HALFHASH_COUNTED": "1"})
        result = subprocess.run(tmp_path / "harness", capture_output=True, env=environment)
        assert not result.stderr, result.stderr.decode()
        (tmp_path / "phone.json").write_bytes(result.stdout)
        return result.returncode, json.loads(result.stdout)

    return call


def with_a_bit_flipped(data, array, bit=1):
    def replacement(found):
        return found[1] + b"%d" % (int(found[2]) ^ bit)

    changed, count = re.subn(rb"( %b\[\] = \{\s*)(-?\d+)" % array, replacement, data)
    assert count == 1
    return changed


def test_every_kernel_is_checked_and_timed(harness, tmp_path):
    model = half_model(40, 57)
    status, printed = harness(harness_data(model), timed=True)
    assert status == 0
    (report,) = read_device_reports(tmp_path / "phone.json")
    assert (report.device, report.unit, report.n_bits) == ("phone", "ns", 57)
    assert report.fingerprint == model.fingerprint
    names = [kernel.name for kernel in report.kernels]
    assert [name for name in names if "+" not in name] == available_kernels()
    assert [check["name"] for check in printed["checks"]] == names
    assert all(kernel.projection for kernel in report.kernels)


@pytest.mark.parametrize("kind", MAKERS)
def test_every_kind_passes_the_check(harness, kind):
    status, printed = harness(harness_data(MAKERS[kind](33, 65)))
    assert (status, printed["correct"]) == (0, True)


@pytest.mark.parametrize(
    ("value_range", "dtype"), [((-99, 99), "int8"), ((0, 4095), "int16"), ((0, 1), "float32")]
)
def test_rows_have_the_type_of_the_training_values(harness, value_range, dtype):
    status, printed = harness(harness_data(half_model(20, 9, value_range=value_range)))
    assert (status, printed["dtype"]) == (0, dtype)


@pytest.mark.parametrize(
    ("array", "field"), [(b"host_codes", "wrong_codes"), (b"host_matches", "wrong_matches")]
)
def test_one_wrong_result_fails_the_run_and_nothing_is_timed(harness, tmp_path, array, field):
    data = with_a_bit_flipped(harness_data(half_model(40, 57)), array)
    status, printed = harness(data, timed=True)
    assert (status, printed["correct"], printed["kernels"]) == (1, False, [])
    assert {check[field] for check in printed["checks"]} == {1}
    with pytest.raises(ValueError, match="differ from the host's"):
        read_device_reports(tmp_path / "phone.json")


@pytest.mark.parametrize(("bit", "status"), [(1, 0), (2, 1)])
def test_only_a_bit_within_the_margin_may_differ(harness, bit, status):
    # The rows are all ones, so the first sum is within rounding of 0 and the second is far from it.
    bits = LinearBits(np.ones((2, 4)), np.array([-4.0, 1.0]))
    data = harness_data(Model._from_spec(Spec.of(4, bits, value_range=(1, 1))))
    assert harness(with_a_bit_flipped(data, b"host_codes", bit))[0] == status


@pytest.mark.parametrize("kind", MAKERS)
def test_the_margin_is_the_documented_one(kind):
    spec, rows = MAKERS[kind](300, 200)._spec, byte_rows("uint8", 500, 300)
    doubtful = oracle.judge(spec, rows)[1]
    assert doubtful.any() == (kind not in ("half", "int8"))
    assert np.array_equal(within_margin(spec, rows), doubtful)


def test_a_damaged_blob_is_an_error(harness):
    status, printed = harness(with_a_bit_flipped(harness_data(half_model(8, 8)), b"model"))
    assert (status, printed["correct"]) == (2, False)
    assert printed["error"]


def test_a_clock_that_stands_still_is_an_error(harness, tmp_path):
    (tmp_path / "still.c").write_text("int __wrap_clock_gettime(void) { return -1; }\n")
    flags = "-Wl,--wrap=clock_gettime", tmp_path / "still.c"
    status, printed = harness(harness_data(half_model(8, 8)), *flags, timed=True)
    assert status == 2
    assert "port harness_clock" in printed["error"]


def test_a_projection_too_large_for_a_board_is_left_out(harness):
    status, printed = harness(harness_data(half_model(2000, 128), ram_bytes=512 << 10))
    assert status == 0
    assert not any("projection" in kernel for kernel in printed["kernels"])


def test_extraction_is_checked_and_timed_by_stage(harness, tmp_path):
    status, printed = harness(harness_data(load("pixels-128")), "-DHARNESS_PIXELS", timed=True)
    assert status == 0
    assert {check["wrong_keypoints"] for check in printed["checks"]} == {0}
    (report,) = read_device_reports(tmp_path / "phone.json")
    assert printed["frame"] == {"width": 320, "height": 240, "n_keypoints": 300}
    assert {tuple(kernel.stages) for kernel in report.kernels} == {STAGES}


@pytest.mark.parametrize("array", [b"host_keypoints", b"host_keypoint_codes"])
def test_one_wrong_keypoint_fails_the_run(harness, array):
    data = with_a_bit_flipped(harness_data(load("pixels-128")), array)
    status, printed = harness(data, "-DHARNESS_PIXELS")
    assert (status, printed["correct"], printed["kernels"]) == (1, False, [])
    assert {check["wrong_keypoints"] for check in printed["checks"]} == {1}


@pytest.mark.slow
def test_every_kernel_finds_the_picture_that_is_added_to_a_gallery(harness):
    status, printed = harness(harness_data(ten_pictures()), "-DHARNESS_GALLERY")
    assert status == 0
    assert {check["wrong_sightings"] for check in printed["checks"]} == {0}
    assert printed["gallery"] == {"n_pictures": 11, "width": 320, "height": 240, "n_sightings": 1}
    assert len(ten_pictures()) == 10


@pytest.mark.slow
@pytest.mark.parametrize("array", [b"host_names", b"host_corners"])
def test_one_wrong_sighting_fails_the_run(harness, array):
    status, printed = harness(
        with_a_bit_flipped(harness_data(Gallery()), array), "-DHARNESS_GALLERY"
    )
    assert status == 1
    assert {check["wrong_sightings"] for check in printed["checks"]} == {1}
