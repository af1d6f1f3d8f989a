import json

import numpy as np
import pytest

import halfhash
from halfhash.data import load_sample


def mean_average_precision(vectors, tracks):
    """On 0/1 vectors the squared Euclidean distance is the Hamming distance."""
    is_query = np.diff(tracks, prepend=-1) != 0
    database, labels = vectors[~is_query].astype(np.float32), tracks[~is_query]
    lengths = (database**2).sum(axis=1)
    precisions = []
    for query, track in zip(vectors[is_query], tracks[is_query], strict=True):
        order = np.argsort(lengths - 2 * (database @ query), kind="stable")
        ranks = np.flatnonzero(labels[order] == track) + 1
        precisions.append(np.mean(np.arange(1, len(ranks) + 1) / ranks))
    return np.mean(precisions)


@pytest.mark.slow
def test_the_demo_scores_the_model_that_it_writes_on_unseen_photos(cli, tmp_path):
    result = json.loads(cli("demo", "-o", "new/folder", "--json").out)
    model = halfhash.load("new/folder/sift.hhm")
    assert halfhash.load("new/folder/sift.bin").fingerprint == model.fingerprint
    assert "sift_encode_u8" in (tmp_path / "new/folder/sift.h").read_text()

    sample = load_sample()
    assert model._spec.training["n_rows"] == np.count_nonzero(~sample.held_out)
    rows, tracks = sample.descriptors[sample.held_out], sample.tracks[sample.held_out]
    bits = np.unpackbits(model.encode(rows), axis=1)
    random, trained, plain = (score["mean_average_precision"] for score in result["scores"])
    assert trained == pytest.approx(mean_average_precision(bits, tracks))
    assert plain == pytest.approx(mean_average_precision(rows, tracks), abs=1e-4)
    assert trained > random
