import pytest

import halfhash
from benchmarks import datasets, sift10k
from halfhash.data import load_sample
from tests.support import shared


def test_jsd_reaches_the_papers_figure_on_sift10k():
    protocol = sift10k.paper_protocol(shared("data/siftsmall"))
    random, chosen = (
        100 * protocol.score(protocol.train(method, 32, 0)).radius3_precision
        for method in ("rhalf", "rhalf-jsd")
    )
    assert chosen >= max(66.95, random + 14)


def test_bits_after_the_objective_runs_out_beat_random_ones_on_unseen_photos():
    sample = load_sample()
    X, y, held_out = sample.descriptors, sample.tracks, sample.held_out
    rows, tracks = X[held_out], y[held_out]
    random, chosen = (
        halfhash.evaluation.retrieval(
            halfhash.train(X[~held_out], y[~held_out], method, 128),
            rows[::2],
            rows[1::2],
            database_labels=tracks[::2],
            query_labels=tracks[1::2],
        ).mean_average_precision
        for method in ("rhalf", "rhalf-jsd")
    )
    assert chosen > random + 0.02


@pytest.mark.parametrize("method", ["bsh", "cca-itq", "cosdish", "lfh", "sdh"])
def test_a_supervised_projection_is_far_above_lsh_on_real_tags(method):
    data = datasets.scene(shared("data"))
    ours, random = (
        halfhash.evaluation.retrieval(
            halfhash.train(data.X, data.y, name, 32),
            data.X,
            data.queries,
            database_labels=data.y,
            query_labels=data.query_labels,
        ).mean_average_precision
        for name in (method, "lsh")
    )
    assert ours > random + 0.15
