"""Accuracy on real data: the bundled SIFT tracks, SIFT10K, scene and CIFAR-10 GIST."""

import faiss
import numpy as np
import pytest

import halfhash
from halfhash.data import load_sample
from halfhash.evaluation import retrieval, score_codes
from tests.support import shared

pytestmark = pytest.mark.slow


def sift10k_precision(method, n_bits):
    """The JSD paper's protocol, in which class c is the 100 true neighbours of query c."""
    base, queries, neighbors = (
        halfhash.data.read(shared("data/siftsmall") / f"siftsmall_{name}")
        for name in ("base.fvecs", "query.fvecs", "groundtruth.ivecs")
    )
    tags = np.zeros((len(base), len(queries)), bool)
    tags[neighbors, np.arange(len(queries))[:, None]] = True
    model = halfhash.train(base, tags, method, n_bits)
    return retrieval(model, base, queries, neighbors=neighbors).radius3_precision


def labelled_data(name, n_rows=None):
    """The training rows, the first 1,000 test rows as queries, and the labels of both."""
    with np.load(shared(f"data/{name}.npz")) as arrays:
        rows, queries = arrays["X_train"][:n_rows], arrays["X_test"][:1000]
        labels = {
            "database_labels": arrays["y_train"][:n_rows],
            "query_labels": arrays["y_test"][:1000],
        }
    return rows.astype(np.float32), queries.astype(np.float32), labels


def test_jsd_reaches_the_papers_figure_on_sift10k():
    random, chosen = (100 * sift10k_precision(method, 32) for method in ("rhalf", "rhalf-jsd"))
    assert chosen >= max(66.95, random + 14)


@pytest.mark.parametrize("n_bits", [8, 16, 32])
def test_lsh_jsd_beats_lsh_on_sift10k(n_bits):
    assert sift10k_precision("lsh-jsd", n_bits) > sift10k_precision("lsh", n_bits)


def test_bits_after_the_objective_runs_out_beat_random_ones_on_unseen_photos():
    sample = load_sample()
    X, y, held_out = sample.descriptors, sample.tracks, sample.held_out
    rows, tracks = X[held_out], y[held_out]
    random, chosen = (
        retrieval(
            halfhash.train(X[~held_out], y[~held_out], method, 128),
            rows[::2],
            rows[1::2],
            database_labels=tracks[::2],
            query_labels=tracks[1::2],
        ).mean_average_precision
        for method in ("rhalf", "rhalf-jsd")
    )
    assert chosen > random + 0.02


def test_every_prefix_matches_unseen_keypoints_better_than_random_tests():
    sample = load_sample()
    seen, unseen = ~sample.held_out, sample.held_out
    X, tracks = sample.descriptors[unseen], sample.tracks[unseen]

    def right_neighbours(model):
        codes = model.encode(X)
        first, second = halfhash.knn(codes, codes, k=2)[1].T
        return np.mean(tracks[np.where(first == np.arange(len(X)), second, first)] == tracks)

    given = sample.descriptors[seen], sample.tracks[seen]
    ours, random = halfhash.train(*given, n_bits=64), halfhash.train(*given, "rhalf", 64)
    scores = np.array(
        [[right_neighbours(m.truncate(n)) for n in (16, 32, 64)] for m in (ours, random)]
    )
    assert (scores[0] > scores[1]).all()
    assert (np.diff(scores[0]) > 0).all()


@pytest.mark.parametrize("method", ["bsh", "cca-itq", "cosdish", "lfh", "nsh", "sdh"])
def test_a_supervised_projection_is_far_above_lsh_on_real_tags(method):
    rows, queries, labels = labelled_data("scene")
    models = (halfhash.train(rows, labels["database_labels"], name, 32) for name in (method, "lsh"))
    ours, random = (retrieval(m, rows, queries, **labels).mean_average_precision for m in models)
    assert ours > random + 0.15


def test_itq_ranks_classes_as_well_as_that_of_faiss():
    rows, queries, labels = labelled_data("cifar10_gist512", 5000)
    index = faiss.index_factory(512, "ITQ32,LSH")
    index.train(rows)
    ours, theirs = (
        score_codes(encode(rows), encode(queries), 32, **labels).mean_average_precision
        for encode in (halfhash.train(rows, None, "itq", 32).encode, index.sa_encode)
    )
    assert ours > theirs - 0.01
