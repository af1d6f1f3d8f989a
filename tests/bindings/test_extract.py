"""What halfhash.extract takes and gives."""

import pickle
from concurrent.futures import ThreadPoolExecutor
from dataclasses import astuple

import numpy as np
import PIL.Image
import pytest

import halfhash
from tests.support import images, oracle, pixel_oracle

GREY = images.clouds(90, 120)
RGB = np.dstack([images.clouds(90, 120, seed) for seed in range(3)])
MASK = images.blocks(90, 120, 16) > 127


def assert_same(found, expected):
    assert len(expected) > 20
    np.testing.assert_equal(astuple(found), astuple(expected))


def table(found):
    return np.column_stack([found.points, found.sizes, found.angles, found.strengths])


@pytest.mark.parametrize("n_bits", [128, 256])
def test_every_kernel_gives_the_oracles_keypoints_and_codes(kernel, n_bits):
    image, model = images.clouds(240, 320), halfhash.load(f"pixels-{n_bits}")
    keypoints, rows = pixel_oracle.extract(image, 300)
    found = halfhash.extract(image, f"pixels-{n_bits}", 300)
    np.testing.assert_array_equal(table(found), keypoints)
    np.testing.assert_array_equal(found.rows, rows)
    np.testing.assert_array_equal(found.codes, oracle.encode(model._spec, rows))
    assert [a.dtype for a in astuple(found)] == [np.float32] * 4 + [np.uint8] * 2
    assert repr(found) == f"<halfhash.Keypoints: 300 with codes of {n_bits // 8} bytes>"


def test_the_strongest_come_first_and_fewer_are_the_start_of_the_list():
    every = halfhash.extract(GREY, n_keypoints=65_535)
    assert (np.diff(every.strengths) <= 0).all()
    assert every.strengths[0] > every.strengths[-1]
    for count in (1, 31, np.int64(33), len(every) - 1):
        few = halfhash.extract(GREY, n_keypoints=count)
        np.testing.assert_equal(astuple(few), tuple(array[:count] for array in astuple(every)))


@pytest.mark.parametrize("shape", [(1, 64), (64, 1), (32, 32), (1, 1), (1, 9000), (200, 200)])
def test_a_tiny_or_blank_image_has_no_keypoints(shape):
    image = np.full(shape, 90, np.uint8) if shape == (200, 200) else images.noise(*shape)
    shapes = [array.shape for array in astuple(halfhash.extract(image))]
    assert shapes == [(0, 2), (0,), (0,), (0,), (0, 32), (0, 128)]


def test_noise_and_a_checkerboard_give_the_number_asked_for():
    for image in images.noise(240, 320), images.extremes(240, 320)["checkerboard 6"]:
        assert len(halfhash.extract(image, n_keypoints=300)) == 300


def test_a_mask_is_zero_or_not():
    ones = np.ones(GREY.shape, np.uint8)
    for mask in ones, 255 * ones:
        assert_same(halfhash.extract(GREY, mask=mask), halfhash.extract(GREY))
    expected = halfhash.extract(GREY, mask=MASK)
    x, y = np.floor(expected.points + 0.5).astype(int).T
    assert MASK[y, x].all()
    blue = PIL.Image.fromarray(np.dstack([0 * ones, 0 * ones, MASK * ones]))
    spaced = np.hstack([MASK, MASK]).view(np.uint8)[:, :120]
    for mask in 256 * MASK, MASK / 9, -1 * MASK, MASK[..., None], MASK.tolist(), spaced, blue:
        assert_same(halfhash.extract(GREY, mask=mask), expected)
    assert len(halfhash.extract(GREY, mask=0 * ones)) == 0


def test_a_mask_gives_its_area_the_whole_number():
    assert len(halfhash.extract(GREY, n_keypoints=50, mask=MASK)) == 50


LAYOUTS = {
    "crop": lambda x: np.hstack([x, x, x])[:, 120:240],
    "every other row": lambda x: np.repeat(x, 2, axis=0)[::2],
    "every other column": lambda x: np.repeat(x, 2, axis=1)[:, ::2],
    "upside down": lambda x: x[::-1].copy()[::-1],
    "mirrored": lambda x: x[:, ::-1].copy()[:, ::-1],
    "last axis reversed": lambda x: x[..., ::-1].copy()[..., ::-1],
    "Fortran order": np.asfortranarray,
    "read-only": lambda x: np.frombuffer(x.tobytes(), np.uint8).reshape(x.shape),
    "list": np.ndarray.tolist,
    "int64": lambda x: x.astype(np.int64),
    "12 bits": lambda x: x.astype(np.uint16) << 4,
    "big-endian 16 bits": lambda x: (x * np.uint16(257)).astype(">u2"),
    "floats to 1": lambda x: x / np.float32(255),
    "floats to 255": lambda x: x.astype(np.float64),
    "PIL": PIL.Image.fromarray,
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_any_layout_and_type_gives_the_same(layout):
    for image in GREY, RGB:
        assert_same(halfhash.extract(LAYOUTS[layout](image)), halfhash.extract(image))


def test_one_channel_booleans_and_a_repeated_row():
    assert_same(halfhash.extract(GREY[..., None]), halfhash.extract(GREY))
    assert_same(halfhash.extract(GREY > 127), halfhash.extract((GREY >> 7) * 255))
    # To C, a stride of 0 means rows with no gap, which would reach the rows after this one.
    assert len(halfhash.extract(np.broadcast_to(GREY[0], GREY.shape))) == 0


def test_rgb_bgr_and_alpha_give_the_grey_images_keypoints():
    expected = halfhash.extract(pixel_oracle.grey(RGB))
    for bgr, colours in [(False, RGB), (True, RGB[..., ::-1])]:
        for image in colours, np.dstack([colours, images.noise(90, 120)]):
            assert_same(halfhash.extract(image, bgr=bgr), expected)


def test_paths_and_pil_images_are_rgb_whatever_bgr_says(tmp_path):
    photo, mask, model = tmp_path / "photo.png", tmp_path / "mask.png", tmp_path / "model.hhm"
    PIL.Image.fromarray(RGB).save(photo)
    PIL.Image.fromarray(MASK).save(mask)
    halfhash.load("pixels-128").save(model)
    expected = halfhash.extract(RGB, "pixels-128", mask=MASK)
    for image in photo, str(photo), PIL.Image.fromarray(RGB):
        assert_same(halfhash.extract(image, model, mask=mask, bgr=True), expected)


def test_no_model_gives_rows_alone():
    found = halfhash.extract(GREY, None)
    np.testing.assert_array_equal(found.rows, halfhash.extract(GREY).rows)
    assert found.codes.shape == (len(found), 0)


@pytest.mark.parametrize("axes", [(0, 1), (1, 0)])
def test_an_image_above_the_longest_side_is_shrunk_and_its_points_scaled_back(axes):
    small = images.blocks(48, 8192, 7).transpose(axes)
    large = small.repeat(2, axis=0).repeat(2, axis=1)
    shrunk = PIL.Image.fromarray(large).resize(small.shape[::-1], PIL.Image.Resampling.LANCZOS)
    mask = images.blocks(*small.shape, 30, seed=1) > 127
    expected = halfhash.extract(shrunk, mask=mask)
    found = halfhash.extract(large, mask=mask.repeat(2, axis=0).repeat(2, axis=1))
    assert len(found) == 1000
    np.testing.assert_array_equal(found.codes, expected.codes)
    np.testing.assert_array_equal(found.points, 2 * expected.points + 0.5)
    np.testing.assert_array_equal(found.sizes, 2 * expected.sizes)


def test_threads_share_a_model():
    frames = [images.clouds(200, 200 + i, i) for i in range(8)]
    expected = [halfhash.extract(frame) for frame in frames]
    with ThreadPoolExecutor(8) as pool:
        for i, found in enumerate(pool.map(halfhash.extract, 8 * frames)):
            assert_same(found, expected[i % 8])


def test_keypoints_can_be_pickled():
    found = halfhash.extract(GREY)
    assert_same(pickle.loads(pickle.dumps(found)), found)


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({"image": None}, TypeError, "The image is None. Give an array of numbers"),
        ({"image": [["a"]]}, TypeError, "The image is a list of str"),
        ({"image": b"\xff\xd8"}, TypeError, "a file's contents. Give PIL.Image.open"),
        ({"image": [[1, 2], [3]]}, ValueError, "parts of different sizes"),
        ({"image": GREY + 0j}, TypeError, "of complex128"),
        ({"image": "absent.png"}, FileNotFoundError, "absent.png"),
        ({"image": GREY[0]}, ValueError, r"shape \(120,\). Give \(height, width\)"),
        ({"image": RGB[..., :2]}, ValueError, r"shape \(90, 120, 2\).* or 4\).$"),
        ({"image": RGB[None]}, ValueError, r"shape \(1, 90, 120, 3\)"),
        ({"image": np.moveaxis(RGB, 2, 0)}, ValueError, "If channels come first, use np.moveaxis"),
        ({"image": GREY[:0]}, ValueError, r"empty: it has shape \(0, 120\)"),
        ({"image": np.broadcast_to(0, (30_000, 40_000))}, ValueError, "40,000 x 30,000 pixels"),
        ({"image": np.where(MASK, GREY, np.nan)}, ValueError, "NaN or infinity"),
        ({"image": np.where(MASK, GREY, np.inf)}, ValueError, "NaN or infinity"),
        ({"mask": MASK.T}, ValueError, r"shape \(120, 90\), and the image needs \(90, 120\)"),
        ({"mask": RGB}, ValueError, r"The mask has shape \(90, 120, 3\)"),
        ({"mask": {}}, TypeError, "The mask is a dict"),
        ({"n_keypoints": 0}, ValueError, "n_keypoints is 0. Give from 1 to 65,535"),
        ({"n_keypoints": 65_536}, ValueError, "n_keypoints is 65,536"),
        ({"n_keypoints": 5.0}, TypeError, "must be an integer, not 5.0"),
        ({"n_keypoints": True}, TypeError, "must be an integer, not True"),
        ({"model": "sift-256"}, ValueError, 'sift-256 codes rows of features.*Use "pixels-256"'),
        ({"model": halfhash.load("sift-64")}, ValueError, "This model codes rows of features"),
        ({"model": "pixels-512"}, FileNotFoundError, "pixels-128"),
        ({"model": 500}, TypeError, "Model"),
    ],
)
def test_a_wrong_argument_is_named(arguments, error, message):
    with pytest.raises(error, match=message):
        halfhash.extract(**{"image": GREY, **arguments})


def test_keypoints_in_place_of_their_codes_are_told_the_remedy():
    found = halfhash.extract(np.zeros((9, 9), np.uint8))
    with pytest.raises(TypeError, match=r"not Keypoints\. Pass its \.codes"):
        halfhash.match(found, found)
