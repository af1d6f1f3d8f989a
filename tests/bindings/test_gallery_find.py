"""What a gallery finds in a frame, where, and what it must not find."""

import warnings

import cv2
import numpy as np
import PIL.Image
import pytest
import skimage.data

from halfhash import Gallery
from tests.support.galleries import (
    SLANTED,
    answer,
    clutter,
    error_of,
    gallery_of,
    homography_to,
    names_in,
    outline,
    picture,
    shown,
)
from tests.support.images import extremes, noise

PHOTOS = ["astronaut", "camera", "chelsea", "coffee", "coins", "rocket"]
GROUND = np.full((480, 640), 128, np.uint8)


@pytest.fixture(scope="module")
def gallery():
    return gallery_of(range(20))


def only(gallery, frame, **options):
    (sighting,) = gallery.find(frame, **options)
    return sighting


def placed(image, zoom=1.0, degrees=0, centre=(320, 240)):
    turn = cv2.getRotationMatrix2D((0, 0), degrees, zoom)[:, :2]
    return (outline(image) - outline(image).mean(axis=0)) @ turn.T + centre


def grey(image):
    return cv2.cvtColor(image, cv2.COLOR_RGB2GRAY) if image.ndim == 3 else image


def with_any_warning(**pictures):
    """A gallery, and the text of its warnings."""
    gallery = Gallery()
    with warnings.catch_warnings(record=True, action="always") as caught:
        for name, image in pictures.items():
            gallery.add(name, image)
    return gallery, " ".join(str(warning.message) for warning in caught)


def test_corners_are_near_the_truth_in_random_views(gallery):
    rng, errors = np.random.default_rng(0), []
    for seed in range(20):
        corners = placed(picture(seed), rng.uniform(0.7, 1.2), rng.uniform(0, 360))
        corners += rng.uniform(-20, 20, (4, 2))
        sighting = only(gallery, shown(picture(seed), corners))
        assert (sighting.name, sighting.size) == (str(seed), (320, 240))
        errors.append(error_of(sighting, corners))
    assert np.median(errors) < 1.5
    assert max(errors) < 4


def test_the_homography_maps_the_pictures_pixels_into_the_frames(gallery):
    sighting = only(gallery, shown(picture(3)))
    points = np.vstack([outline(picture(3)), [[160, 120], [50, 200]]])[None]
    found = cv2.perspectiveTransform(points, sighting.homography)[0]
    true = cv2.perspectiveTransform(points, homography_to(picture(3), SLANTED))[0]
    np.testing.assert_allclose(found[:4], sighting.corners, atol=0.01)
    np.testing.assert_allclose(found[4:], true[4:], atol=0.7)


def test_a_picture_is_found_in_itself_with_no_shift(gallery):
    assert error_of(only(gallery, picture(5)), outline(picture(5))) < 0.45


def test_photos_are_added_with_no_warning_and_found():
    gallery = Gallery()
    photos = {name: getattr(skimage.data, name)() for name in PHOTOS}
    for name, photo in photos.items():
        gallery.add(name, photo)
    for name, photo in photos.items():
        corners = placed(photo, 400 / max(photo.shape), 15)
        sighting = only(gallery, shown(grey(photo), corners))
        assert sighting.name == name
        assert error_of(sighting, corners) < 5, name


@pytest.mark.parametrize("n_turns", range(4))
def test_a_quarter_turn_of_the_frame_turns_the_corners(gallery, n_turns):
    frame, corners = shown(picture(1)), SLANTED
    for _ in range(n_turns):
        frame, corners = np.rot90(frame), np.c_[corners[:, 1], frame.shape[1] - 1 - corners[:, 0]]
    sighting = only(gallery, frame)
    assert sighting.name == "1"
    assert error_of(sighting, corners) < 3


@pytest.mark.parametrize("order", [1, -1])
def test_wide_and_tall_pictures_are_found_in_either_order(order):
    gallery, pictures = Gallery(), {"wide": picture(1, 450, 150), "tall": picture(2, 150, 450)}
    for name in list(pictures)[::order]:
        gallery.add(name, pictures[name])
    for name, image in pictures.items():
        for degrees in (0, 90, 180, 270):
            sighting = only(gallery, shown(image, corners := placed(image, 0.9, degrees)))
            assert (sighting.name, sighting.size) == (name, image.shape[::-1])
            assert error_of(sighting, corners) < 4


def test_a_gallery_of_none_finds_nothing_and_one_of_one_finds_that():
    assert Gallery().find(shown(picture(0))) == []
    gallery = gallery_of([0])
    assert names_in(gallery, shown(picture(0))) == ["0"]
    assert [one for seed in range(1, 30) for one in gallery.find(shown(picture(seed)))] == []


def test_three_pictures_in_one_frame_are_all_found(gallery):
    places = {"4": (160, 125), "9": (475, 130), "15": (320, 355)}
    frame = clutter()
    truth = {name: placed(picture(0), 0.8, 5, centre) for name, centre in places.items()}
    for name, corners in truth.items():
        frame = shown(picture(int(name)), corners, frame)
    sightings = gallery.find(frame)
    assert sorted(one.name for one in sightings) == sorted(truth)
    assert max(error_of(one, truth[one.name]) for one in sightings) < 4


def test_a_picture_that_shows_twice_is_reported_once(gallery):
    left, right = (placed(picture(0), 0.9, 0, (x, 240)) for x in (160, 480))
    sighting = only(gallery, shown(picture(0), left, shown(picture(0), right)))
    assert min(error_of(sighting, left), error_of(sighting, right)) < 4


@pytest.mark.parametrize("n_editions", [2, 4])
def test_the_right_edition_comes_first_and_none_cancels_another(n_editions):
    """They differ in a band across the top quarter."""
    editions = {
        f"edition {n}": np.vstack([picture(100 + n)[:60], picture(0)[60:]])
        for n in range(n_editions)
    }
    gallery, _ = with_any_warning(**editions, other=picture(1))
    for name, image in editions.items():
        alone = only(with_any_warning(alone=image)[0], shown(image))
        first = gallery.find(shown(image))[0]
        assert first.name == name
        assert first.inliers > 0.8 * alone.inliers


def test_a_shared_logo_is_not_a_sighting(gallery):
    stranger = picture(100).copy()
    stranger[20:80, 20:100] = picture(0)[20:80, 20:100]
    assert gallery.find(shown(stranger)) == []


@pytest.mark.parametrize(
    "text", ["I", "EXIT", "OPEN\nDAILY", "Fresh bread\nand coffee\nfrom 7 to 11"]
)
def test_flat_lettering_is_found_or_else_warned_of(text):
    sign = np.full((240, 320), 235, np.uint8)
    lines = text.split("\n")
    for number, line in enumerate(lines, 1):
        origin, scale = (20, 30 + 200 * number // (len(lines) + 1)), min(3, 16 / len(line))
        cv2.putText(sign, line, origin, cv2.FONT_HERSHEY_SIMPLEX, scale, 20, 4, cv2.LINE_AA)
    gallery, said = with_any_warning(sign=sign, other=picture(0))
    assert "too little texture" in said or names_in(gallery, shown(sign)) == ["sign"]


@pytest.mark.parametrize("axis", [0, 1])
def test_a_mirrored_picture_is_not_found(gallery, axis):
    assert [one for n in range(20) for one in gallery.find(shown(np.flip(picture(n), axis)))] == []


def test_no_outline_is_mirrored_or_folded(gallery):
    """The frames' own outlines are crossed, dented, or nearly a line."""
    rng = np.random.default_rng(0)
    for seed in range(60):
        corners = rng.uniform(0, 1, (4, 2)) * (640, 480)
        matrix = homography_to(picture(0), corners)
        for one in gallery.find(cv2.warpPerspective(picture(seed % 20), matrix, (640, 480))):
            edges = np.roll(one.corners, -1, axis=0) - one.corners
            assert (np.linalg.det(np.stack([edges, np.roll(edges, -1, axis=0)], 1)) > 0).all()


@pytest.mark.parametrize("side", [24, 40])
def test_many_points_that_match_one_are_not_a_sighting(side):
    patch, spot = picture(0)[100 : 100 + side, 100 : 100 + side], GROUND.copy()
    spot[200 : 200 + side, 300 : 300 + side] = patch
    tiles = np.tile(np.pad(patch, 12, constant_values=128), (5, 7))
    assert with_any_warning(tiles=tiles)[0].find(spot) == []
    assert with_any_warning(spot=spot[120:360, 160:480])[0].find(tiles) == []


def test_points_on_a_line_are_not_a_sighting():
    line = GROUND[:240, :320].copy()
    line[118:122] = picture(0)[120]
    gallery, _ = with_any_warning(line=line, whole=picture(0))
    assert gallery.find(shown(line, placed(line, 1.2, 20), GROUND)) == []


def test_frames_with_no_picture_give_no_sighting(gallery):
    frames = [GROUND, noise(480, 640), *extremes(120, 160).values()]
    frames += [getattr(skimage.data, name)() for name in PHOTOS]
    frames += [noise(*shape) for shape in [(1, 1), (1, 64), (64, 1), (32, 32), (40, 8192)]]
    assert [one for frame in frames for one in gallery.find(frame)] == []


@pytest.mark.parametrize("change", ["dark", "faint", "blurred", "noisy", "half covered", "cut off"])
def test_a_poor_frame_still_shows_the_picture(gallery, change):
    frame = shown(picture(7))
    frame = {
        "dark": frame // 8,
        "faint": frame // 6 + 150,
        "blurred": cv2.GaussianBlur(frame, (0, 0), 2),
        "noisy": frame // 4 * 3 + noise(480, 640) // 5,
        "half covered": np.hstack([frame[:, :310], clutter()[:, 310:]]),
        "cut off": frame[:, :340],
    }[change]
    sighting = only(gallery, frame)
    assert sighting.name == "7"
    assert error_of(sighting, SLANTED) < 10


@pytest.mark.parametrize("size", [(128, 96), (1600, 1200), (4000, 3000)])
def test_a_picture_of_any_size_keeps_its_own_pixels(size):
    gallery, image = gallery_of([1]), cv2.resize(picture(0), size, interpolation=cv2.INTER_AREA)
    gallery.add("poster", image)
    sighting = only(gallery, shown(picture(0)))
    assert sighting.size == size
    mapped = cv2.perspectiveTransform(outline(image)[None], sighting.homography)[0]
    np.testing.assert_allclose(mapped, SLANTED, atol=4)


@pytest.mark.parametrize("zoom", [0.5, 3, 6])
def test_a_frame_of_any_size_has_corners_in_its_own_pixels(gallery, zoom):
    frame = cv2.resize(shown(picture(2)), None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)
    assert error_of(only(gallery, frame), (SLANTED + 0.5) * zoom - 0.5) < 3 * max(zoom, 1)


def test_a_picture_and_a_frame_past_the_runtimes_limit_keep_their_own_pixels():
    banner = picture(0, 600, 200)
    gallery, large = Gallery(), cv2.resize(banner, (9000, 3000))
    gallery.add("banner", large)
    corners = placed(banner, 0.9, 10)
    for frame, truth, margin in (shown(banner, corners), corners, 4), (large, outline(large), 25):
        sighting = only(Gallery.from_bytes(gallery.to_bytes()), frame)
        assert sighting.size == (9000, 3000)
        assert error_of(sighting, truth) < margin
        mapped = cv2.perspectiveTransform(outline(large)[None], sighting.homography)[0]
        np.testing.assert_allclose(mapped, sighting.corners, atol=0.1)


def test_every_form_of_a_colour_image_gives_the_same_answer(tmp_path):
    def forms(rgb):
        PIL.Image.fromarray(rgb).save(path := tmp_path / f"{len(rgb)}.png")
        yield from ((form, False) for form in (rgb, np.asfortranarray(rgb), rgb / 255, path))
        yield np.dstack([rgb, np.full(rgb.shape[:2], 255, np.uint8)]), False
        yield rgb[..., ::-1], True
        yield PIL.Image.fromarray(rgb), True  # It knows its own order.

    image = np.dstack([picture(seed) for seed in range(3)])
    frame, files, corners = shown(image, background=np.dstack([clutter()] * 3)), set(), []
    for (added, bgr), (seen, _) in zip(forms(image), forms(frame), strict=True):
        gallery = Gallery()
        gallery.add("poster", added, bgr=bgr)
        files.add(gallery.to_bytes())
        corners.append(only(gallery, seen, bgr=bgr).corners)
    assert len(files) == 1
    np.testing.assert_array_equal(corners, [corners[0]] * len(corners))
    np.testing.assert_allclose(corners[0], SLANTED, atol=3)


@pytest.mark.parametrize(
    "settings", [{"model": "pixels-256"}, {"n_keypoints": 100}, {"n_keypoints": 2000}], ids=str
)
def test_other_settings_find_the_picture_and_no_other(settings):
    gallery = gallery_of(range(5), **settings)
    sighting = only(gallery, shown(picture(3)))
    assert sighting.name == "3"
    assert error_of(sighting, SLANTED) < 4
    assert [one for seed in range(5, 15) for one in gallery.find(shown(picture(seed)))] == []


def test_a_frame_gives_the_same_answer_every_time_and_after_saving():
    gallery, frames = gallery_of(range(20)), [shown(picture(seed)) for seed in (0, 11, 19)]
    expected = [answer(gallery, frame) for frame in frames]
    assert all(expected)
    for each in (gallery, Gallery.from_bytes(gallery.to_bytes()), gallery):
        assert [answer(each, frame) for frame in frames[::-1]] == expected[::-1]


def test_every_kernel_gives_the_same_file_and_answer(gallery, kernel):
    pinned, frame = gallery_of(range(20)), shown(picture(6))
    assert pinned.to_bytes() == gallery.to_bytes()
    assert answer(pinned, frame) == answer(gallery, frame) != []


PLAIN = {
    "blank": GROUND,
    "one pixel": GROUND[:1, :1],
    "tiny": picture(0)[:32, :32],
    "a sliver": picture(0)[:8],
    "one square": np.pad(np.zeros((80, 80), np.uint8), 100, constant_values=255),
    "a ramp": np.add.outer(np.arange(240) / 5, np.arange(320) / 3).astype(np.uint8),
}


@pytest.mark.parametrize("name", PLAIN)
def test_a_plain_picture_is_kept_with_a_warning_that_names_it(name):
    gallery = gallery_of([0])
    with pytest.warns(UserWarning, match=f"'{name}' has too little texture") as caught:
        gallery.add(name, PLAIN[name])
    assert caught[0].filename == __file__
    assert Gallery.from_bytes(gallery.to_bytes()).names == ["0", name]
    assert names_in(gallery, shown(picture(0))) == ["0"]


@pytest.mark.parametrize("change", ["none", "larger", "turned", "darker"])
def test_a_duplicate_is_kept_with_a_warning_that_names_both(change):
    gallery, image = gallery_of(range(12)), picture(4)
    image = {
        "none": image,
        "larger": cv2.resize(image, (500, 375)),
        "turned": np.rot90(image),
        "darker": image // 2,
    }[change]
    with pytest.warns(UserWarning, match="'again' looks like a duplicate of '4'"):
        gallery.add("again", image)
    assert sorted(names_in(gallery, shown(picture(4)))) == ["4", "again"]


def test_a_picture_is_no_duplicate_of_one_that_it_replaces_or_that_is_removed():
    gallery = gallery_of([0, 1, 0])
    gallery.remove("1")
    gallery.add("again", picture(1))
    assert gallery.names == ["0", "again"]
