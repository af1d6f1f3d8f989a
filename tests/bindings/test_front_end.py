"""A model's frnt section, against docs/reference/formats.md."""

import hashlib
import pickle
import struct

import numpy as np
import pytest

import halfhash
import halfhash.export
from tests.encoder_c import blobs
from tests.support import images
from tests.support.models import half_model, pixel_model

IMAGE = images.clouds(60, 80)


def front_end_section(number):
    return blobs.section(b"frnt", struct.pack("<I", number))


def test_the_fingerprint_covers_the_front_end():
    model = pixel_model(9)
    sections = blobs.half(*model._spec.groups[0].pairs) + front_end_section(1)
    digest = hashlib.sha256(struct.pack("<HH", 128, 9) + sections).digest()
    assert model.fingerprint == int.from_bytes(digest[:8], "little")
    assert model.fingerprint != half_model(128, 9).fingerprint
    assert sections in model.to_bytes()


def test_the_front_end_survives_truncation_pickling_and_export(tmp_path):
    model = pixel_model(64)
    codes = halfhash.extract(IMAGE, model).codes
    assert codes.any()
    halfhash.export.write(model, tmp_path / "model.bin", to="blob")
    for copy in pickle.loads(pickle.dumps(model)), halfhash.load(tmp_path / "model.bin"):
        assert copy.fingerprint == model.fingerprint
        np.testing.assert_array_equal(halfhash.extract(IMAGE, copy).codes, codes)
    np.testing.assert_array_equal(halfhash.extract(IMAGE, model.truncate(16)).codes, codes[:, :2])


@pytest.mark.parametrize(("number", "n_features"), [(0, 128), (2, 128), (2**32 - 1, 128), (1, 64)])
def test_an_unknown_front_end_is_kept_and_only_stops_extraction(number, n_features):
    section = front_end_section(number)
    blob = blobs.blob(blobs.half((1, 0), (0, 1)), section, n_features=n_features)
    model = halfhash.Model.from_bytes(blob)
    assert model.encode(np.arange(n_features)[None]).tolist() == [[1]]
    assert section in model.truncate(1).to_bytes()
    with pytest.raises(ValueError, match="needs a front end that this halfhash lacks"):
        halfhash.extract(IMAGE, model)
