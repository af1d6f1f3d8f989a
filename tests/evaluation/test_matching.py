import runpy

import cv2
import numpy as np
import pytest

import halfhash
from halfhash.evaluation import matching, read_sequences, true_neighbors
from halfhash.evaluation._scores.image_pairs import Pair, View, score_pairs
from tests.support import shared
from tests.support.models import half_model
from tests.support.scenes import write_sequence

MODEL = half_model(128, 100)


def test_the_scores_are_those_of_an_independent_scorer(tmp_path):
    script = runpy.run_path(str(shared("tools/score_matching.py")))
    (tmp_path / "graf").symlink_to(shared("data/oxford/graf"))
    theirs, ours = script["read_sequences"](tmp_path), read_sequences(tmp_path)
    for model in (halfhash.load("sift-256"), half_model(128, 37)):
        result = matching(model, ours)
        expected = script["score"](theirs, lambda x, m=model: np.unpackbits(m.encode(x), axis=1))
        assert result.mean_average_precision == pytest.approx(expected, abs=1e-4)
    for score, describe in ((result.sift, np.asarray), (result.root_sift, script["root_sift"])):
        expected = script["score"](theirs, describe)
        assert score.mean_average_precision == pytest.approx(expected, abs=1e-4)


def test_a_pair_worked_by_hand():
    # By ratio the matches run right, wrong, right. A fourth keypoint has no counterpart.
    first = View(np.array([[0.0, 0], [20, 0], [40, 0], [90, 0]]), None)
    other = View(np.array([[5.0, 2], [25, 0], [45, 0]]), None)
    shift = np.array([[2.0, 0, 10], [0, 2, 0], [0, 0, 2]])
    found = np.array([[3, 4], [2, 4], [1, 4], [0, 0]]), np.array([[0, 1], [0, 1], [2, 1], [0, 1]])
    score = score_pairs([Pair("s", first, other, shift)], lambda a, b: found)
    assert score.by_sequence == {"s": pytest.approx((1 + 2 / 3) / 3)}
    assert score.precision_by_recall == pytest.approx([1] * 34 + [2 / 3] * 33 + [0] * 34)


def test_both_layouts_and_a_lone_sequence_score_alike(tmp_path):
    lone = write_sequence(tmp_path / "oxford")
    write_sequence(tmp_path / "hpatches", "{}.ppm", "H_1_{}")
    (tmp_path / "notes").mkdir()
    score = matching(MODEL, lone).mean_average_precision
    assert score > 0.7
    assert matching(MODEL, tmp_path).by_sequence == {"hpatches": score, "oxford": score}


@pytest.mark.parametrize("blank", ["img1.png", "img2.png"])
def test_a_pair_with_a_blank_image_scores_zero(tmp_path, blank):
    folder = write_sequence(tmp_path / "s")
    cv2.imwrite(str(folder / blank), np.zeros((50, 50), np.uint8))
    result = matching(MODEL, folder)
    assert result.n_pairs == 2
    assert result.mean_average_precision <= (0 if blank == "img1.png" else 0.5)


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("img1.png", None, "lacks image 1"),
        ("img3.png", None, "lacks image 3"),
        ("H1to3p", None, "homography from image 1 to 3"),
        ("H1to2p", b"1 2 3", "H1to2p is not a homography"),
        ("H1to2p", b"nan " * 9, "H1to2p is not a homography"),
        ("H1to2p", b"\xff\xfe", "H1to2p is not a homography"),
        ("img2.png", b"text", "img2.png is damaged"),
    ],
)
def test_a_broken_sequence_is_refused(tmp_path, name, content, expected):
    path = write_sequence(tmp_path / "s") / name
    path.write_bytes(content) if content else path.unlink()
    with pytest.raises(ValueError, match=expected):
        matching(MODEL, tmp_path)


def test_true_neighbours_are_the_nearest_rows():
    database, queries = np.split(np.random.default_rng(0).random((320, 20), np.float32), [300])
    expected = np.linalg.norm(queries[:, None] - database, axis=2).argsort(axis=1)
    np.testing.assert_array_equal(true_neighbors(database, queries), expected[:, :3])
    np.testing.assert_array_equal(true_neighbors(database, queries, 7), expected[:, :7])
