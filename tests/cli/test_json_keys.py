"""The keys that a release has promised for `--json`. Add to them, and never change or remove one.

A dot goes into an object, or into each object of a list.
"""

import json
from pathlib import Path

import cv2
import pytest

from tests.cli.reports import report
from tests.support.scenes import texture, write_sequence


def inside(parents, children):
    return " ".join(f"{p}.{child}" for p in parents.split() for child in children.split())


SUMMARY = f"""
    n_features n_bits n_bytes fingerprint kernel model_bytes value_range n_bits_from_method balance
    front_end has_decoder stuck_bits
    {inside("kinds", "name n_bits weight_type n_factors n_anchors gamma")}
    {inside("training", "method parameters n_rows per_bit.jsd per_bit.bayes_error_bound")}"""
INDEX = "n_rows n_bytes distance fingerprint"
GALLERY = "n_pictures n_keypoints fingerprint"
TIME = "median_ns spread_ns"
TIMING = f"""
    n_rows n_features n_bits dtype cpu blas faster_blas_kernel {inside("kernels.single_c", TIME)}
    {inside("kernels projection", f"name single_c {inside('batch single_python', TIME)}")}"""
SCORE = "mean_average_precision by_sequence precision_by_recall"
PROMISED = {
    "demo": f"""
        method n_bits fingerprint n_training_rows n_training_photos training_seconds
        n_held_out_photos n_queries n_database {inside("files", "model header blob")}
        {inside("files", "photo_a photo_b matches gallery frame found")}
        {inside("recognition", "name width height inliers corner_error find_ms gallery_bytes")}
        {inside("photo_pair", "model width height n_keypoints extraction_ms n_matches n_correct")}
        {inside("scores", "name n_bytes mean_average_precision")} {inside("timing", TIMING)}""",
    "train X.npy -l y.npy -m rhalf-jsd -b 4 -o new.hhm": f"""
        path training_seconds codes_path codes {SUMMARY}""",
    "inspect model.hhm": SUMMARY,
    "encode model.hhm X.npy -o codes.npy": "path n_rows n_bits n_bytes fingerprint kernel",
    "extract a.png phone.json -o out.npz": f"""
        path n_keypoints n_bits n_bytes fingerprint {inside("skipped", "path reason")}
        {inside("photos", "name path width height n_keypoints")}""",
    "match sift-64 a.png a.png": f"n_a n_b {inside('matches', 'a b distance x_a y_a x_b y_b')}",
    "index model.hhm X.npy -o new.hhi": f"path n_added n_replaced n_removed {INDEX}",
    "inspect rows.hhi": f"file_bytes checked {INDEX} {inside('model', SUMMARY)}",
    "search rows.hhi X.npy": f"""
        n_queries n_rows distance {inside("neighbors", "query id distance")}""",
    "gallery a.png phone.json -o new.hhg": f"""
        path n_added n_replaced n_removed {GALLERY} {inside("pictures", "name path")}
        {inside("skipped", "path reason")}""",
    "colmap scene -o new.db": f"""
        path n_images n_pairs n_matches fingerprint {inside("skipped", "path reason")}""",
    "inspect a.hhg": f"""
        file_bytes checked {GALLERY} {inside("pictures", "name width height n_keypoints")}
        {inside("model", "fingerprint n_bits front_end")}""",
    "find a.hhg a.png phone.json": f"""
        n_pictures {inside("photos", "path width height")} {inside("skipped", "path reason")}
        {inside("photos.sightings", "name inliers corners homography")}""",
    "bench a.hhg --photo a.png": f"""
        gallery n_pictures width height cpu opencv {inside("kernels", "name total_ms")}
        {inside("kernels.stages_ms", "extract search vote verify")}
        {inside("python peers", "name n_found total_ms")}""",
    "evaluate sift-64 --sequences scene": f"""
        model fingerprint n_bits n_pairs {SCORE} {inside("sift root_sift", SCORE)}""",
    "evaluate model.hhm --database X.npy --queries X.npy": f"""
        model fingerprint mean_average_precision {inside("recall_at", "1 10 100 1000")}
        precision_by_radius recall_by_radius answered_by_radius radius3_precision radius3_answered
        n_bits n_database n_queries n_skipped""",
    "build --list": "name triple float_abis emulator",
    "build model.hhm --target cortex-m0 -o out": """
        target float_abi half_only flash_bytes ram_bytes model_bytes harness files""",
    "bench model.hhm --data X.npy": f"model fingerprint {TIMING}",
    "bench pixels-128 --photo a.png": f"""
        model fingerprint {TIMING} {inside("extraction", "width height n_keypoints cpu opencv")}
        {inside("extraction.kernels", "name total_ms")}
        {inside("extraction.kernels.stages_ms", "pyramid detect select describe encode")}
        {inside("extraction.python extraction.peers", "name n_found total_ms")}""",
    "bench phone.json": f"""
        halfhash_harness correct device fingerprint n_features n_bits dtype n_rows n_codes unit
        {inside("kernels", "name search_kernel")}
        {inside(inside("kernels", "batch single projection match"), "median spread")}""",
}


def keys(value, prefix=""):
    if isinstance(value, list):
        for item in value:
            yield from keys(item, prefix)
    elif isinstance(value, dict):
        for key, item in value.items():
            yield prefix + key
            yield from keys(item, f"{prefix}{key}.")


@pytest.mark.filterwarnings("ignore:Skipped")
@pytest.mark.parametrize(
    "command", [pytest.param(c, marks=[pytest.mark.slow] * ("--target" in c)) for c in PROMISED]
)
def test_no_key_that_was_released_is_gone(cli, given, quick_demo, command):
    cv2.imwrite("a.png", texture())
    write_sequence(Path("scene"))
    Path("phone.json").write_text(report())
    cli("index", "model.hhm", "X.npy", "-o", "rows.hhi")
    cli("gallery", "a.png", "-o", "a.hhg")
    printed = json.loads(cli(*command.split(), "--json").out)
    assert set(PROMISED[command].split()) - set(keys(printed)) == set()
