import numpy as np
import pytest

from benchmarks.common.reporting import fill_page, markdown_table
from benchmarks.jsd_paper.runs import corrupt_labels


def test_only_the_text_between_markers_is_replaced(tmp_path):
    page = tmp_path / "page.md"
    page.write_text("Before\n<!-- t -->\nstale\n<!-- /t -->\nAfter\n")
    fill_page(page, {"t": markdown_table(["a", "b"], [[1, r"\1"]])})
    table = "| a | b |\n|---|---|\n| 1 | \\1 |"
    assert page.read_text() == f"Before\n<!-- t -->\n\n{table}\n\n<!-- /t -->\nAfter\n"


def test_a_missing_marker_leaves_the_page_as_it_was(tmp_path):
    page = tmp_path / "page.md"
    page.write_text("<!-- t --><!-- /t -->")
    with pytest.raises(ValueError, match="no place for u"):
        fill_page(page, {"t": "new", "u": "new"})
    assert page.read_text() == "<!-- t --><!-- /t -->"


def test_labels_are_corrupted_in_the_stated_share_of_rows():
    y = np.arange(1000)
    assert 195 <= np.count_nonzero(corrupt_labels(y, 20, 0, seed=0) != y) <= 200
    assert np.count_nonzero(corrupt_labels(y, 0, 99, seed=0) == -1) == 990
    assert corrupt_labels(np.ones((1000, 3), bool), 0, 90, seed=0).any(axis=1).sum() == 100
