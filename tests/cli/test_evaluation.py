"""`evaluate`, `match`, and the bit balance of `inspect`."""

import json
from pathlib import Path
from unittest.mock import patch

import cv2
import numpy as np
import PIL.Image
import pytest

import halfhash
from halfhash.evaluation import matching, retrieval, true_neighbors
from tests.support.models import half_model
from tests.support.scenes import texture, write_sequence

SEARCH = "evaluate model.hhm --database X.npy --queries X.npy"


def test_matching_is_shown_beside_sift_and_plotted(cli):
    folder, name = write_sequence(Path("data/one")), "_$odd^$.hhm"
    half_model(128, 20).save(name)
    text = cli("evaluate", "sift-64", name, "--sequences", "data", "--plot", "plot.svg").out
    expected = matching(halfhash.load("sift-64"), folder)
    rows = [line.split() for line in text.splitlines()]
    assert ["sift-64", "8", f"{expected.mean_average_precision:.3f}"] in rows
    assert ["SIFT", "128", f"{expected.sift.mean_average_precision:.3f}"] in rows
    assert all(label in Path("plot.svg").read_text() for label in (name, "RootSIFT"))
    (facts,) = json.loads(cli("evaluate", "sift-64", "--sequences", folder, "--json").out)
    assert facts["by_sequence"] == expected.by_sequence


def test_retrieval_takes_labels_or_neighbours_or_finds_them(cli, given):
    def check(options, **truth):
        (facts,) = json.loads(cli(*SEARCH.split(), *options.split(), "--json").out)
        expected = retrieval(given.model, given.X, given.X, **truth)
        assert facts["mean_average_precision"] == expected.mean_average_precision
        assert f"{expected.mean_average_precision:.3f}" in cli(*f"{SEARCH} {options}".split()).out

    near = true_neighbors(given.X, given.X, 9)
    np.save("near.npy", near[:, ::-1])
    labels = {"database_labels": given.y, "query_labels": given.y}
    check("--database-labels y.npy --query-labels y.npy", **labels)
    check("--neighbors near.npy --n-neighbors 2", neighbors=near[:, -2:])
    check("--n-neighbors 9", neighbors=near)
    cli(*SEARCH.split(), "--plot", "plot.png")
    assert cv2.imread("plot.png").std() > 0


def test_a_model_for_other_features_is_refused_before_neighbours_are_sought(cli, given):
    with patch("halfhash.evaluation.true_neighbors", side_effect=AssertionError):
        assert "score sift-64" in cli(*SEARCH.split(), "sift-64", status=1).err


def test_a_radius_that_retrieves_nothing_shows_no_precision(cli):
    np.save("rising.npy", np.arange(24)[None])
    np.save("falling.npy", np.arange(24)[None, ::-1])
    half_model(24, 8).save("model.hhm")
    text = cli("evaluate", "model.hhm", "--database", "rising.npy", "--queries", "falling.npy").out
    assert ["0", "-", "0.000", "0.000"] in [line.split() for line in text.splitlines()]


def test_points_are_in_the_pixels_of_the_full_size_photo(cli):
    cv2.imwrite("small.png", texture(100, 400))
    cv2.imwrite("large.png", cv2.resize(texture(100, 400), None, fx=5, fy=5))
    command = "match sift-256 small.png large.png --json -o m.csv --plot m.png"
    matches = json.loads(cli(*command.split()).out)["matches"]
    table = np.genfromtxt("m.csv", delimiter=",", names=True)
    assert len(table) == len(matches) > 100
    for axis in "xy":
        assert np.median(abs(table[f"{axis}_b"] - 5 * table[f"{axis}_a"] - 2)) < 1.5
    assert table["x_b"] == pytest.approx([match["x_b"] for match in matches], abs=0.01)
    assert cv2.imread("m.png").std() > 0


def test_a_photo_is_decoded_once_and_gives_the_descriptors_that_read_gives(cli):
    cv2.imwrite("large.png", texture(105, 1500))
    np.save("large.npy", halfhash.data.read("large.png"))
    with patch.object(PIL.Image, "open", wraps=PIL.Image.open) as decode:
        found = json.loads(cli("match", "sift-256", "large.png", "large.npy", "--json").out)
    assert decode.call_count == 1
    assert len(found["matches"]) == found["n_a"] == found["n_b"] > 100
    assert all(match["a"] == match["b"] and not match["distance"] for match in found["matches"])


@pytest.mark.parametrize("photos", ["blank.png a.png", "a.png blank.png"])
def test_a_blank_photo_has_no_matches(cli, photos):
    cv2.imwrite("a.png", texture())
    cv2.imwrite("blank.png", np.zeros((60, 40), np.uint8))
    assert "0 matches" in cli(*f"match sift-64 {photos} --plot m.png -o m.npz".split()).out
    with np.load("m.npz") as saved:
        assert saved["x_a"].shape == (0,)


@pytest.mark.parametrize(
    ("options", "rules"),
    [
        ("", {}),
        ("--ratio 0.4 --no-mutual", {"ratio": 0.4, "mutual": False}),
        ("--no-ratio --max-distance 0", {"ratio": None, "max_distance": 0}),
    ],
)
def test_descriptor_files_are_matched_by_the_given_rules(cli, given, options, rules):
    a, b = given.X[:200], given.X[200:]
    np.savez("set.npz", a=a, b=b)
    command = f"match model.hhm set.npz:a set.npz:b {options}".split()
    expected = halfhash.match(given.model.encode(a), given.model.encode(b), **rules)
    assert cli(*command).out.startswith(f"{len(expected)} matches between 200 ")
    cli(*command, "-o", "pairs.npy")
    np.testing.assert_array_equal(np.load("pairs.npy"), expected)


def test_balance_comes_from_the_data_or_else_from_training(cli, given):
    bits = np.unpackbits(given.model.encode(given.X), 1, 12, "little")
    facts = json.loads(cli("inspect", "model.hhm", "--json").out)
    assert facts["balance"] == pytest.approx(bits.mean(axis=0), abs=1e-4)
    assert facts["stuck_bits"] == []
    np.save("few.npy", given.X[:3])
    stuck = np.flatnonzero(np.ptp(bits[:3], axis=0) == 0).tolist()
    command = ["inspect", "model.hhm", "--data", "few.npy"]
    assert json.loads(cli(*command, "--json").out)["stuck_bits"] == stuck
    assert f"bits: {', '.join(map(str, stuck))}\n" in cli(*command).out


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("evaluate model.hhm", "--sequences DIR"),
        ("evaluate model.hhm --database X.npy", "--queries"),
        (f"{SEARCH} --sequences .", "alone"),
        (f"{SEARCH} --query-labels y.npy", "both"),
        (f"{SEARCH} --n-neighbors 301", "1 to 300"),
        (f"{SEARCH} --neighbors y.npy --n-neighbors 2", "y.npy lists 1"),
        (f"{SEARCH} --plot plot.txt", ".png"),
        ("evaluate sift-64 --database X.npy --queries X.npy", "score sift-64"),
        ("evaluate model.hhm --sequences .", "takes 24 features"),
        ("evaluate sift-64 --sequences .", "HPatches"),
        ("evaluate sift-64 --sequences X.npy", "is a file"),
        ("evaluate sift-64 --sequences absent", "absent: No such"),
        ("match model.hhm a.png a.png", "takes 24 features"),
        ("match sift-64 a.png X.npy", "Cannot encode X.npy"),
        ("match sift-64 a.png absent.jpg", "absent.jpg: No such"),
        ("match sift-64 a.png a.png --plot a.png", "also an input"),
        ("match model.hhm X.npy X.npy --plot m.png -o m.csv", "two photos"),
        ("match model.hhm X.npy X.npy -o m.doc", ".csv"),
        ("match model.hhm X.npy X.npy --ratio 2", "0.001 to 1"),
        ("match model.hhm X.npy X.npy --ratio 0.7 --no-ratio", "only one"),
        ("match sift-64 a.png .", "is a folder"),
        ("inspect sift-64 --data X.npy", "encode X.npy"),
    ],
)
def test_a_mistake_is_named_and_nothing_is_written(cli, given, command, expected):
    cv2.imwrite("a.png", texture())
    before = set(Path().iterdir())
    result = cli(*command.split(), status=1)
    assert expected in result.err
    assert (result.out, set(Path().iterdir())) == ("", before)
