"""NSH against a literal reading of its two steps, on every row."""

import numpy as np
import pytest

from halfhash.trainer import NSH
from halfhash.trainer._labels.labels import Labels
from halfhash.trainer._labels.similarity import TagSets
from halfhash.trainer._nsh import turned_labels


def tagged(n_tags):
    rng = np.random.default_rng(n_tags)
    tags = rng.random((300, n_tags)) < 0.2
    X = tags @ rng.normal(size=(n_tags, 20)) + 0.1 * rng.normal(size=(300, 20))
    return X, tags, TagSets.of(Labels.of(X, tags, None, rng), np.arange(300))


def isometry(matrix):
    U, _, Vt = np.linalg.svd(matrix, full_matrices=False)
    return U @ Vt


@pytest.mark.parametrize(("n_tags", "n_bits"), [(5, 16), (12, 8), (7, 7)])
@pytest.mark.parametrize("n_iter", [1, 4, 50])
def test_grouping_the_rows_gives_the_literal_result(n_tags, n_bits, n_iter):
    _, tags, sets = tagged(n_tags)
    start = np.random.default_rng(0).normal(size=(n_tags, n_bits))
    Y, R = tags - tags.mean(axis=0), isometry(start)
    for _ in range(n_iter):
        R = isometry(Y.T @ np.sign(Y @ R))
    found = turned_labels(sets, start, n_iter)[sets.set_of_row]
    np.testing.assert_allclose(found, Y @ R, atol=1e-9)


def test_with_more_bits_than_tags_the_labels_keep_their_inner_products():
    _, tags, sets = tagged(5)
    turned = turned_labels(sets, np.random.default_rng(0).normal(size=(5, 16)), 9)[sets.set_of_row]
    Y = tags - tags.mean(axis=0)
    np.testing.assert_allclose(turned @ turned.T, Y @ Y.T, atol=1e-9)


def test_rows_that_share_a_tag_get_nearer_codes():
    X, tags, _ = tagged(6)
    bits = np.unpackbits(NSH(n_bits=32).fit_transform(X, tags), axis=1)
    distances = (bits[:, None] != bits).sum(axis=2)
    share = tags @ tags.T
    assert distances[share].mean() < 0.75 * distances[~share].mean()
