import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from halfhash.trainer._labels.labels import Labels

TAGS = np.array([[1, 0, 0, 1], [0, 0, 0, 0], [0, 1, 0, 0], [1, 1, 0, 0]])


def entries(y, n_clusters=None):
    labels = Labels.of(np.eye(4), y, n_clusters, np.random.default_rng(0))
    return labels.rows.tolist(), labels.classes.tolist()


@pytest.mark.parametrize(
    "y",
    [
        [5, -1, 7, 5],
        [5, None, 7.0, 5.0],
        np.array([5, np.nan, 7, 5]),
        np.array([[5], [-1], [7], [5]]),
        np.array([-2, -1, 1, -2]),
        np.array([2**62, -1, 2**62 + 1, 2**62]),
        np.ma.masked_equal([5, 0, 7, 5], 0),
        ["a", None, "b", "a"],
        ["a", np.nan, "b", "a"],
        ["a", -1, "b", "a"],
        np.array(["a", "-1", "b", "a"]),
        np.array([b"a", b"", b"b", b"a"]),
        pd.Series(["a", pd.NA, "b", "a"], dtype="string"),
        pd.Series([5, pd.NA, 7, 5], dtype="Int64"),
        pd.Categorical(["a", None, "b", "a"]),
        pd.DataFrame({"label": [5, np.nan, 7, 5]}),
        sparse.csr_array([[0], [-1], [7], [0]]),
        [-1, None, 1, -1],
        np.array([-1, np.nan, 1, -1]),
    ],
)
def test_every_form_of_class_labels_reads_alike(y):
    assert entries(y) == ([0, 2, 3], [0, 1, 0])


def test_minus_one_is_a_class_only_beside_one_alone():
    assert entries([-1, 1, 1, -1]) == ([0, 1, 2, 3], [0, 1, 1, 0])
    assert entries([-1, 1, 0, -1]) == ([1, 2], [1, 0])


@pytest.mark.parametrize(
    "y",
    [
        TAGS,
        TAGS.tolist(),
        TAGS.astype(bool),
        TAGS.astype(np.float16),
        TAGS.astype(">i4"),
        2 * TAGS - 1,
        np.where([[0], [1], [0], [0]], np.nan, TAGS),
        pd.DataFrame(TAGS),
        sparse.csr_array(TAGS),
        sparse.csc_matrix(TAGS),
        sparse.coo_array((TAGS.ravel(), np.indices((4, 4)).reshape(2, -1))),
    ],
)
def test_a_row_counts_once_for_each_tag(y):
    assert entries(y) == ([0, 0, 2, 3, 3], [0, 2, 1, 0, 1])


def test_without_labels_the_classes_are_clusters():
    rng = np.random.default_rng(0)
    blob = rng.integers(3, size=900)
    X = 20 * np.eye(3)[blob] + rng.normal(size=(900, 3))
    labels = Labels.of(X, None, 3, rng)
    assert labels.n_classes == len(set(zip(blob, labels.classes, strict=True))) == 3
    assert Labels.of(X, None, None, rng).n_classes == 30


@pytest.mark.parametrize(
    ("y", "message"),
    [
        ([0, 1, 0.5, 1], "0.5 is not a whole number"),
        (np.array([0, 1, 0.5, 1]), "0.5 is not a whole number"),
        (np.array([0, 1, np.inf, 1]), "inf is not a whole number"),
        ([0, 1, 2], "4 rows of features and 3 of labels"),
        ([-1] * 4, "No row has a label"),
        (np.zeros((4, 3)), "No row has a label"),
        (TAGS * 2, "4 columns and hold 2"),
        (TAGS / 2, "4 columns and hold 0.5"),
        ([["a", "b"]] * 4, "not all numbers"),
        (np.zeros((4, 2, 2)), "shape"),
        ("label", "shape"),
    ],
)
def test_bad_labels_are_refused_with_the_cause(y, message):
    with pytest.raises(ValueError, match=message):
        entries(y)


def test_lists_of_tags_are_refused_with_the_remedy():
    with pytest.raises(TypeError, match="0/1 matrix"):
        entries([[1], [1, 2], [], [3]])


def test_more_clusters_than_rows_are_refused():
    with pytest.raises(ValueError, match="n_clusters is 5 and there are 4 rows"):
        entries(None, 5)
