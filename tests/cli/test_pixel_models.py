"""`match`, `evaluate`, `inspect`, `bench` and `demo` with pixel models."""

import json
import runpy
import sys
from pathlib import Path

import cv2
import numpy as np
import PIL.Image
import pytest

import halfhash
from halfhash import evaluation
from tests.support import run, shared
from tests.support.scenes import texture, write_sequence


@pytest.fixture
def core_only(cli, monkeypatch):
    write_sequence(Path("views"))
    monkeypatch.setitem(sys.modules, "cv2", None)
    monkeypatch.setitem(sys.modules, "matplotlib", None)


def test_matches_follow_the_known_turn_and_are_drawn(cli, core_only):
    command = "match pixels-256 views/img1.png views/img2.png -n 150 -o m.npz --plot m.png --json"
    facts = json.loads(cli(*command.split()).out)
    assert facts["n_a"] == facts["n_b"] == 150
    a, b = (np.array([[m[f"x_{s}"], m[f"y_{s}"], 1] for m in facts["matches"]]) for s in "ab")
    errors = np.linalg.norm(a @ np.loadtxt("views/H1to2p").T - b, axis=1)
    assert np.count_nonzero(errors < 2) > max(30, 0.8 * len(errors))
    colourful = np.ptp(np.array(PIL.Image.open("m.png")), axis=2) > 50
    # Only the lines cross the gap between the two grey photos.
    assert colourful[:, colourful.shape[1] // 2].any()


def test_a_blank_or_thin_photo_has_no_matches(cli, core_only):
    PIL.Image.new("L", (3000, 1)).save("thin.png")
    result = cli("match", "pixels-128", "views/img1.png", "thin.png", "--plot", "m.png")
    assert result.out.startswith("0 matches")


def test_sift_keeps_only_the_keypoints_asked_for(cli):
    cv2.imwrite("a.png", texture())
    assert "between 7 descriptors" in cli("match", "sift-64", "a.png", "a.png", "-n", 7).out


def test_the_score_is_that_of_an_independent_scorer(tmp_path):
    script = runpy.run_path(str(shared("tools/score_pixels.py")))
    folder = write_sequence(tmp_path / "views")
    find = script["pipeline"]("pixels-128")
    first, *others = (find(script["read_grey"](folder, number)) for number in (1, 2, 3))
    expected = [
        script["flat_pair"](first, other, np.loadtxt(folder / f"H1to{number}p"), np.eye(2))[0]
        for number, other in enumerate(others, 2)
    ]
    result = evaluation.matching(halfhash.load("pixels-128"), folder)
    assert result.mean_average_precision == pytest.approx(np.mean(expected), abs=1e-4)
    assert result.sift == evaluation.matching(halfhash.load("sift-64"), folder).sift


def test_without_opencv_there_are_scores_but_no_sift(cli, core_only):
    command = ["evaluate", "pixels-256", "--sequences", "views"]
    (facts,) = json.loads(cli(*command, "--json").out)
    assert facts["mean_average_precision"] > 0.5
    assert facts["sift"] is facts["root_sift"] is None
    assert cli(*command).out.split()[-1] == f"{facts['mean_average_precision']:.3f}"
    assert "'vision' extra" in cli(*command, "sift-64", status=1).err


def test_quality_is_plotted_without_opencv(cli, monkeypatch):
    write_sequence(Path("views"))
    monkeypatch.setitem(sys.modules, "cv2", None)
    halfhash.load("pixels-128").truncate(8).save("short.hhm")
    cli("evaluate", "short.hhm", "--sequences", "views", "--plot", "plot.svg")
    assert "short.hhm" in Path("plot.svg").read_text()


def test_inspect_names_the_front_end(cli, core_only):
    assert "halfhash extract" in cli("inspect", "pixels-128").out
    assert json.loads(cli("inspect", "pixels-128", "--json").out)["front_end"] == "pixels"
    assert json.loads(cli("inspect", "sift-128", "--json").out)["front_end"] is None


def test_bench_times_every_stage_beside_orb_and_sift(cli):
    cv2.imwrite("a.png", texture())
    threads = cv2.getNumThreads()
    (facts,) = json.loads(cli("bench", "--photo", "a.png", "-n", 40, "--json").out)
    times = facts["extraction"]
    assert (times["width"], times["height"], times["python"]["n_found"]) == (200, 160, 40)
    assert [k["name"] for k in times["kernels"]] == [k["name"] for k in facts["kernels"]]
    for kernel in times["kernels"]:
        assert list(kernel["stages_ms"]) == ["pyramid", "detect", "select", "describe", "encode"]
        assert sum(kernel["stages_ms"].values()) == pytest.approx(kernel["total_ms"])
    assert {peer["name"]: peer["n_found"] for peer in times["peers"]} == {
        "ORB": len(cv2.ORB_create(40).detect(texture())),
        "SIFT": len(cv2.SIFT_create(40).detect(texture())),
    }
    assert cv2.getNumThreads() == threads


def test_bench_has_its_own_photo_and_needs_no_opencv(cli, core_only):
    text = cli("bench", "pixels-128").out
    assert all(part in text for part in ("800 x 640", "2,000 asked for", "Pyramid", "'vision'"))


def test_a_photo_too_thin_for_orb_is_still_timed(tmp_path):
    cv2.imwrite(str(tmp_path / "thin.png"), texture()[:1])
    times = evaluation.extraction_time(halfhash.load("pixels-128"), tmp_path / "thin.png", 2000)
    assert [peer.name for peer in times.peers] == ["SIFT"]


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ("sift-64 --photo a.png", "need a pixel model"),
        ("--photo a.png --target cortex-m4", "this CPU alone"),
        ("--photo absent.png", "absent.png: No such"),
    ],
)
def test_bench_refuses_a_photo_that_it_cannot_time(cli, arguments, expected):
    assert expected in cli("bench", *arguments.split(), status=1).err


def test_the_demo_reports_the_matches_of_the_photos_that_it_writes(cli, core_only, quick_demo):
    result = json.loads(cli("demo", "--json").out)
    files, pair = result["files"], result["photo_pair"]
    a, b = (halfhash.extract(files[name], n_keypoints=2000) for name in ("photo_a", "photo_b"))
    pairs = halfhash.match(a.codes, b.codes)
    points = a.points[pairs[:, 0]], b.points[pairs[:, 1]]
    n_consistent = cv2.findHomography(points[1], points[0], cv2.RANSAC, 3)[1].sum()
    assert pair["n_matches"] == len(pairs) > 200
    assert pair["n_correct"] == pytest.approx(n_consistent, rel=0.05)
    assert Path(files["matches"]).read_bytes().startswith(b"\x89PNG")


def test_a_new_process_matches_photos_without_importing_an_extra(tmp_path):
    write_sequence(tmp_path / "views")
    block = "import sys; sys.modules.update(cv2=None, matplotlib=None, h5py=None)"
    script = f"{block}; from halfhash.cli import main; main()"
    command = ["match", "pixels-256", "views/img1.png", "views/img2.png", "--plot", "m.jpg"]
    assert b"Wrote m.jpg" in run(sys.executable, "-c", script, *command, cwd=tmp_path)


@pytest.mark.parametrize(
    "command",
    [
        "encode pixels-128 {} -o codes.npy",
        "index pixels-128 {} -o new.hhi",
        "search empty.hhi {}",
        "evaluate pixels-128 --database {0} --queries {0}",
    ],
)
def test_a_pixel_model_is_not_given_the_sift_rows_of_a_photo(cli, command):
    write_sequence(Path("views"))
    halfhash.Index("pixels-128").save("empty.hhi")
    refusal = cli(*command.format("views/img1.png").split(), status=1).err
    assert "halfhash extract views/img1.png --rows -o FILE.npz" in refusal
    cli("extract", "views/img1.png", "--rows", "-o", "FILE.npz")
    cli(*command.format("FILE.npz:rows").split())


def test_a_file_of_another_kind_is_named_as_such(cli):
    halfhash.Index("pixels-128").save("i.hhi")
    halfhash.Gallery().save("g.hhg")
    assert "i.hhi is an index, and a gallery is" in cli("find", "i.hhi", "a.png", status=1).err
    assert "g.hhg is a gallery, and an index is" in cli("search", "g.hhg", "X.npy", status=1).err
