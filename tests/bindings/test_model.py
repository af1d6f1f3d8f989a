import hashlib
import os
import pickle
import struct
import sys

import numpy as np
import pytest

import halfhash
from halfhash import Model
from halfhash.bindings import HalfBits, Spec
from tests.encoder_c.blobs import blob, half, section
from tests.support import run
from tests.support.models import half_model, random_rows

MODEL = half_model(32, 70, value_range=(0, 255), training={"per_bit": {"jsd": list(range(70))}})


def test_the_writer_follows_the_format_page():
    tests = half((0, 1), (2, 1))
    digest = hashlib.sha256(struct.pack("<HH", 3, 2) + tests).digest()
    fingerprint = int.from_bytes(digest[:8], "little")
    notes = section(b"rnge", struct.pack("<ff", -1, 2)), section(b"info", b'{"a":1}')
    pairs = HalfBits(np.array([[0, 1], [2, 1]]))
    model = Model._from_spec(Spec.of(3, pairs, value_range=(-1, 2), training={"a": 1}))
    assert model.to_bytes() == blob(tests, *notes, fingerprint=fingerprint)
    assert model.fingerprint == fingerprint


def test_a_model_survives_a_file_bytes_and_pickle(tmp_path):
    MODEL.save(tmp_path / "é.hhm")
    assert halfhash.load(str(tmp_path / "é.hhm")) == MODEL
    assert Model.from_bytes(bytearray(MODEL.to_bytes())) == MODEL
    assert pickle.loads(pickle.dumps(MODEL)) == MODEL
    assert b"bindings" not in pickle.dumps(MODEL)
    assert half_model(32, 70, seed=1) != MODEL


@pytest.mark.parametrize("note", [section(b"zzzz", b"?"), section(b"info", b"[\xff")])
def test_a_section_that_is_not_understood_is_skipped_and_kept(note):
    data = blob(half((0, 1), (2, 1)), note)
    assert Model.from_bytes(data).to_bytes() == data
    assert Model.from_bytes(data).truncate(1).encode([2, 1, 3]) == 1


def test_the_fingerprint_follows_the_bits_alone():
    assert MODEL.fingerprint == half_model(32, 70).fingerprint
    assert MODEL.fingerprint != half_model(32, 70, seed=1).fingerprint
    assert MODEL.fingerprint != MODEL.truncate(69).fingerprint


@pytest.mark.parametrize("n_bits", [1, 8, 13, 70])
def test_truncate_keeps_exactly_the_first_bits(n_bits):
    rows = random_rows("uint8", 50, 32)
    bits = np.unpackbits(MODEL.encode(rows), axis=1, bitorder="little")[:, :n_bits]
    short = MODEL.truncate(n_bits)
    np.testing.assert_array_equal(short.encode(rows), np.packbits(bits, 1, bitorder="little"))
    assert short._spec.training["per_bit"]["jsd"] == list(range(n_bits))
    assert short._spec.value_range == (0, 255)


@pytest.mark.parametrize("n_bits", [0, -1, 71, 8.0, True])
def test_truncate_refuses_an_impossible_length(n_bits):
    with pytest.raises((ValueError, TypeError), match="bits"):
        MODEL.truncate(n_bits)


def test_a_model_is_immutable():
    for name in ("n_bits", "fingerprint", "other"):
        with pytest.raises(AttributeError):
            setattr(MODEL, name, 1)


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"", "cut short"),
        (b"\x93NUMPY" * 9, "ot a halfhash model"),
        (MODEL.to_bytes()[:-1] + b"?", "checksum"),
        (MODEL.to_bytes() * 2, "stray bytes"),
        (blob(version=2), "Upgrade"),
    ],
    ids=range(5),
)
def test_a_bad_file_is_named_with_its_fault(tmp_path, content, words):
    (tmp_path / "bad.hhm").write_bytes(content)
    with pytest.raises(ValueError, match=rf"bad\.hhm.*{words}"):
        halfhash.load(tmp_path / "bad.hhm")


@pytest.mark.parametrize(("shape", "limit"), [((65_536, 8), "65,535"), ((8, 4097), "4,096")])
def test_a_limit_is_named(shape, limit):
    with pytest.raises(ValueError, match=limit):
        half_model(*shape)


def test_a_failed_save_leaves_the_old_file_whole(tmp_path, monkeypatch):
    def disk_full(descriptor):
        raise OSError(28, "No space left on device")

    (tmp_path / "m.hhm").write_bytes(b"old")
    monkeypatch.setattr(os, "fsync", disk_full)
    with pytest.raises(OSError, match="No space"):
        MODEL.save(tmp_path / "m.hhm")
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"old"]


def test_loading_and_encoding_import_no_heavy_library(tmp_path):
    MODEL.save(tmp_path / "m.hhm")
    code = "import sys, halfhash; halfhash.load('m.hhm').encode([0] * 32); print(*sys.modules)"
    modules = set(run(sys.executable, "-c", code, cwd=tmp_path).decode().split())
    assert "halfhash" in modules
    assert not modules & {"sklearn", "scipy", "cv2", "rich", "typer", "jinja2"}
