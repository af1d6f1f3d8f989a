import cv2
import numpy as np
import pytest
from PIL import Image
from skimage.data import camera

import halfhash
from halfhash.evaluation import match_files


@pytest.mark.parametrize("side", [300, 1500])
def test_sift_coordinates_have_no_bias_under_a_half_turn(tmp_path, side):
    photo = cv2.resize(camera(), (side, side))[side // 5 : side // 5 + 300]
    Image.fromarray(photo).save(tmp_path / "a.bmp")
    Image.fromarray(photo[::-1, ::-1]).save(tmp_path / "b.bmp")
    matches = match_files(halfhash.load("sift-256"), tmp_path / "a.bmp", tmp_path / "b.bmp")
    last_pixel = np.array(photo.shape[::-1]) - 1
    bias = np.median(matches.points_a + matches.points_b - last_pixel, axis=0) / 2
    assert np.abs(bias).max() < 0.03


@pytest.mark.parametrize(
    ("n_bits", "name"), [(64, "codes.npy"), (64, "codes.bvecs"), (128, "codes.hex")]
)
def test_stored_codes_are_matched_as_they_are(tmp_path, n_bits, name):
    rows = np.random.default_rng(0).integers(0, 256, (20, 16), np.uint8)
    model = halfhash.train(rows, method="lsh", n_bits=n_bits)
    np.save(tmp_path / "rows.npy", rows)
    halfhash.data.write_codes(model, rows[::-1], tmp_path / name)
    matches = match_files(model, tmp_path / "rows.npy", tmp_path / name)
    assert matches.pairs.tolist() == [[i, 19 - i] for i in range(20)]
    assert not matches.distances.any()
