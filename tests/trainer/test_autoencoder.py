import pickle
import struct
from dataclasses import replace

import numpy as np
import pytest

import halfhash
from halfhash.bindings import Decoder
from halfhash.export._blob import blob_of
from halfhash.trainer import ITQ, Autoencoder, _autoencoder

RNG = np.random.default_rng(0)
X = (RNG.normal(size=(600, 24)) * np.geomspace(1, 0.2, 24)).astype(np.float32)
KINDS_OF_ROW = {
    "plain": X,
    "crowded": (X + 1000) / np.linalg.norm(X + 1000, axis=1, keepdims=True),
    "bytes": (30 * X + 128).clip(0, 255).astype(np.uint8),
    "tiny": X * np.float32(1e-25),
    "huge": X * np.float32(1e25),
    "constant columns": np.hstack([X, np.full((600, 5), 7, np.float32)]),
    "more bits than features": X[:, :3].copy(),
    "few rows": X[:9],
}


@pytest.fixture(scope="module")
def model():
    return Autoencoder(32, n_iter=3).fit(X).model_


def signs_of(codes):
    return np.unpackbits(codes, axis=1, bitorder="little") * 2.0 - 1


def lost_share(rebuilt, centred):
    """The mean squared sine of the angle between each row and its reconstruction."""
    lengths = np.linalg.norm(rebuilt, axis=1) * np.linalg.norm(centred, axis=1)
    return 1 - np.mean(((rebuilt * centred).sum(axis=1) / lengths) ** 2)


def lost_by_decoder(model, rows):
    """It reads the section as docs/reference/formats.md lays it out."""
    payload, d = model._spec.decoder, model.n_features
    mean = np.frombuffer(payload, "<f4", d, 16)
    weights = np.frombuffer(payload, np.int8, offset=16 + 4 * d).reshape(-1, d)
    rebuilt = signs_of(Decoder(model._encoder).refine(rows)) @ weights
    return lost_share(rebuilt, rows.astype(float) - mean)


@pytest.mark.parametrize("kind", KINDS_OF_ROW)
@pytest.mark.filterwarnings("ignore:.*bits are stuck")
def test_it_rebuilds_rows_better_than_any_linear_decoder_of_itq(kind):
    rows = KINDS_OF_ROW[kind]
    centred = rows - rows.mean(axis=0, dtype=float)
    signs = signs_of(ITQ(32).fit(rows).model_.encode(rows))
    by_itq = lost_share(signs @ np.linalg.lstsq(signs, centred)[0], centred)
    # With few rows both are exact, but for the rounding of the weights.
    assert lost_by_decoder(Autoencoder(32, n_iter=4).fit(rows).model_, rows) < 0.75 * by_itq + 2e-3


def test_iterating_helps_on_new_rows():
    first, last = (Autoencoder(16, n_iter=n).fit(X[:400]).model_ for n in (0, 8))
    assert lost_by_decoder(last, X[400:]) < 0.97 * lost_by_decoder(first, X[400:])


def test_the_linear_bits_are_near_the_refined_ones(model):
    assert (signs_of(model.encode(X)) == signs_of(Decoder(model._encoder).refine(X))).mean() > 0.75


def test_the_section_holds_the_lengths_of_the_rows(model):
    lengths = [np.sqrt(np.square(rows).sum(axis=1).mean()) for rows in (X, X - X.mean(axis=0))]
    assert struct.unpack_from("<ff", model._spec.decoder, 4) == pytest.approx(lengths, rel=1e-5)


def test_the_decoder_survives_saving_pickling_and_export(model, tmp_path):
    model.save(tmp_path / "model.hhm")
    exported = halfhash.Model.from_bytes(blob_of(model._spec).tobytes())
    for copy in halfhash.load(tmp_path / "model.hhm"), pickle.loads(pickle.dumps(model)), exported:
        assert halfhash.evaluation.summary(copy).has_decoder
        assert (copy._spec.decoder, copy.fingerprint) == (model._spec.decoder, model.fingerprint)


def test_truncation_keeps_the_bits_and_drops_the_decoder(model):
    assert model.truncate(32)._has_decoder
    assert not model.truncate(16)._has_decoder
    assert np.array_equal(model.truncate(16).encode(X), model.encode(X)[:, :2])


def test_the_fingerprint_covers_the_decoder(model):
    payload = model._spec.decoder
    others = [payload[:-1] + bytes([payload[-1] ^ 1]), None]
    models = [model, *(model._from_spec(replace(model._spec, decoder=other)) for other in others)]
    assert len({m.fingerprint for m in models}) == 3


def test_only_a_sample_of_many_rows_is_refined(monkeypatch):
    counts, refine = [], Decoder.refine
    monkeypatch.setattr(_autoencoder, "_MAX_ROWS", 100)
    monkeypatch.setattr(Decoder, "refine", lambda d, r: counts.append(len(r)) or refine(d, r))
    Autoencoder(8, n_iter=2).fit(X)
    assert counts == [100, 100]
