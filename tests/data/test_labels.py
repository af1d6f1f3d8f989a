import tracemalloc

import numpy as np
import pytest

from halfhash._label_forms import class_entries
from halfhash.data import read, read_labelled
from halfhash.evaluation._scores.relevance import relevance


@pytest.fixture
def labels_of(tmp_path):
    def write(text, n_rows, name="y.csv"):
        np.save(tmp_path / "X.npy", np.zeros((n_rows, 2)))
        (tmp_path / name).write_text(text, "utf-8")
        return read_labelled(str(tmp_path / "X.npy"), str(tmp_path / name))[1]

    return write


def test_a_padded_label_is_one_class_in_a_file_of_text_and_a_file_of_numbers(labels_of):
    database = labels_of("label\n01\nother\n10\n02\n", 4)
    relevant = relevance(4, 3, database, labels_of("label\n02\n01\n10\n", 3), None)
    assert [np.flatnonzero(relevant(query)).tolist() for query in range(3)] == [[3], [0], [2]]


def test_padded_labels_stay_apart_among_text():
    assert len(set(class_entries(np.array(["01", "1", "cat"]))[1])) == 3


def test_a_space_that_does_not_break_is_a_space(labels_of):
    assert labels_of("label\nred\u00a0fox\nred fox\u200b\n", 2).tolist() == ["red fox"] * 2


@pytest.mark.parametrize(
    ("name", "labels"),
    [
        ("y.tsv", ["cat, tabby", "dog, pug"] * 3),
        ("y.txt", ["cat, tabby", "dog"] * 3),
        ("y.txt", ["dog"] * 70 + ["cat, tabby"]),
    ],
)
def test_a_label_may_hold_a_comma_outside_csv(labels_of, name, labels):
    assert labels_of("\n".join(labels), len(labels), name).tolist() == labels


@pytest.mark.parametrize("remark", ["", "checked", "5"])
def test_the_column_named_label_is_taken_from_a_label_file(labels_of, remark):
    assert labels_of(f"id,label,Remarks\n0,7,{remark}\n1,8,\n2,7,\n", 3).tolist() == [7, 8, 7]


def test_a_tag_named_target_is_a_tag(labels_of):
    assert labels_of("sky,target,sea\n0,1,1\n1,0,1\n", 2).tolist() == [[0, 1, 1], [1, 0, 1]]


def test_one_long_label_does_not_widen_the_others(tmp_path):
    (tmp_path / "y.txt").write_text("cat\ndog\n" * 10_000 + "x" * 2000)
    read(tmp_path / "y.txt")
    tracemalloc.start()
    classes = class_entries(read(tmp_path / "y.txt"))[1]
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert np.unique(classes, return_counts=True)[1].tolist() == [10_000, 10_000, 1]
    # Padded, the labels alone would take 160 MB.
    assert peak < 20e6
