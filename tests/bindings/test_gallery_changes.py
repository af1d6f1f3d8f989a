"""Adding, replacing, removing and merging pictures, their names, and bad arguments."""

import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from halfhash import Gallery, Index
from tests.support.galleries import answer, gallery_of, names_in, picture, shown
from tests.support.models import pixel_model

DOT = np.zeros((1, 1), np.uint8)
NAMES = ["", " ", "a", "A", "a\0", "a\0b", "\0", "é", "e\u0301", "海報 🎬", "\udcff.jpg", "../a\n"]
NAMES += ['"*/ ${x} %s', "x" * 4096, "é" * 2048]
allow_plain = pytest.mark.filterwarnings("ignore:.*too little texture")


def reopened(gallery):
    return Gallery.from_bytes(gallery.to_bytes())


def named(names, **options):
    gallery = Gallery(**options)
    for name in names:
        gallery.add(name, DOT)
    return gallery


@pytest.mark.filterwarnings("ignore:Both galleries")
@pytest.mark.parametrize("seed", range(4))
def test_any_sequence_of_changes_agrees_with_a_dictionary(tmp_path, seed):
    rng, gallery, expected = np.random.default_rng(seed), Gallery(), {}
    unused, gone = iter(range(1000)), []

    def add(to):
        name, number = NAMES[rng.integers(len(NAMES))], next(unused)
        to.add(name, picture(number, 200 + number, 200))
        gone.extend([expected.pop(name)] if name in expected else [])
        expected[name] = number

    for step in rng.choice(
        ["add", "remove", "merge", "save", "load"], 70, p=[0.5, 0.2, *[0.1] * 3]
    ):
        if step == "add":
            add(gallery)
        elif step == "remove" and expected:
            gallery.remove(name := list(expected)[rng.integers(len(expected))])
            gone.append(expected.pop(name))
        elif step == "merge":
            other = Gallery()
            for _ in range(rng.integers(5)):
                add(other)
            gallery.merge(reopened(other) if rng.integers(2) else other)
        else:
            gallery.save(path := tmp_path / f"{next(unused)}.hhg")
            gallery = Gallery.load(path) if step == "load" else gallery
        assert (gallery.names, len(gallery)) == (list(expected), len(expected))
        assert [name in gallery for name in NAMES] == [name in expected for name in NAMES]
    for each in (gallery, reopened(gallery)):
        for name, number in expected.items():
            (sighting,) = each.find(picture(number, 200 + number, 200))
            assert (sighting.name, sighting.size) == (name, (200 + number, 200))
        assert not any(each.find(picture(number, 200 + number, 200)) for number in gone[-5:])


def test_a_gallery_that_is_emptied_can_be_filled_again():
    gallery = gallery_of(range(20))
    for name in gallery.names:
        gallery.remove(name)
    assert (gallery.names, gallery.find(picture(3))) == ([], [])
    assert len(gallery.to_bytes()) == len(Gallery().to_bytes())
    gallery.add("back", picture(3))
    assert names_in(gallery, picture(3)) == ["back"]


@pytest.mark.parametrize("n_pictures", [3, 16])
def test_rounds_of_changes_leave_the_file_no_larger_than_a_fresh_one(n_pictures):
    gallery = gallery_of(range(n_pictures))
    for turn in range(40):
        gallery.add(f"guest {turn}", picture(100 + turn))
        gallery.add(str(turn % n_pictures), picture(turn % n_pictures))
        if turn % 10 == 9:
            for name in gallery.names:
                if name.startswith("guest"):
                    gallery.remove(name)
    assert len(gallery.to_bytes()) <= len(gallery_of(range(n_pictures)).to_bytes())


def test_a_duplicate_is_named_rightly_while_replaced_pictures_are_cleared_away():
    gallery = gallery_of(range(10))
    gallery.add("copy", picture(10))
    for turn in range(30):
        with pytest.warns(UserWarning, match=f"duplicate of '{turn % 10}'"):
            gallery.add("copy", picture(turn % 10))
        gallery.add(str((turn + 5) % 10), picture((turn + 5) % 10))


@allow_plain
@settings(max_examples=15)
@given(st.lists(st.text(max_size=8) | st.sampled_from(NAMES), unique=True, max_size=30))
def test_names_are_any_text(names):
    gallery = reopened(named(names))
    assert gallery.names == names
    for name in names[::2]:
        gallery.remove(name)
    assert gallery.names == names[1::2]


def test_merged_shards_answer_as_one_gallery_does():
    whole, merged = gallery_of(range(18)), Gallery()
    for first in range(0, 18, 6):
        shard = gallery_of(range(first, first + 6))
        merged.merge(reopened(shard) if first else shard)
        assert len(shard) == 6
    merged.merge(merged)
    assert merged.to_bytes() == whole.to_bytes()


def test_a_merge_warns_of_names_in_both_and_keeps_the_others_pictures():
    gallery, other = gallery_of([0, 1]), gallery_of([2])
    other.add("0", picture(3))
    with pytest.warns(UserWarning, match="had 1 of the names"):
        gallery.merge(other)
    assert [names_in(gallery, picture(seed)) for seed in range(4)] == [[], ["1"], ["2"], ["0"]]


@pytest.mark.slow
@allow_plain
def test_a_gallery_at_the_limit_refuses_a_new_name_and_still_replaces():
    gallery, half = (
        named(map(str, range(first, first + 50_000)), n_keypoints=1) for first in (0, 50_000)
    )
    gallery.merge(half)
    with pytest.raises(ValueError, match="up to 100,000 pictures"):
        gallery.add("one more", DOT)
    with pytest.raises(ValueError, match="up to 100,000 pictures"):
        gallery.merge(named(["7", "one more"], n_keypoints=1))
    gallery = reopened(gallery)
    gallery.add("7", DOT)
    gallery.remove("8")
    gallery.add("one more", DOT)
    assert (len(gallery), gallery.names[-3:]) == (100_000, ["99999", "7", "one more"])


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"n_keypoints": 0}, ValueError, "from 1 to 2,000"),
        ({"n_keypoints": 2001}, ValueError, "from 1 to 2,000"),
        ({"n_keypoints": 10**30}, ValueError, "from 1 to 2,000"),
        ({"n_keypoints": 2.5}, TypeError, "must be an integer"),
        ({"model": "sift-128"}, ValueError, "pixels-128"),
        ({"model": None}, TypeError, "Model"),
    ],
)
def test_bad_settings_are_refused(options, error, message):
    with pytest.raises(error, match=message):
        Gallery(**options)


BAD_IMAGES = [
    (None, TypeError, "is None"),
    (np.zeros((0, 5)), ValueError, "empty"),
    (np.zeros(9), ValueError, "shape"),
    (np.zeros((3, 50, 50)), ValueError, "channels come first"),
    (np.full((50, 50), np.nan), ValueError, "NaN"),
    (np.broadcast_to(DOT, (20_000, 20_000)), ValueError, "250 megapixels"),
    ("absent.png", FileNotFoundError, "absent"),
]
REFUSALS = [
    *(("add", ("0", image), *rest) for image, *rest in BAD_IMAGES),
    *(("find", (image,), *rest) for image, *rest in BAD_IMAGES),
    ("add", (picture(0), "0"), TypeError, "It comes first"),
    ("add", (b"0", picture(0)), TypeError, "not bytes"),
    ("add", ("é" * 2049, picture(0)), ValueError, "4,098 bytes, and the limit is 4,096"),
    ("add", ("\ud83c", picture(0)), ValueError, "half of a surrogate pair"),
    ("remove", ("2",), KeyError, "no picture named '2'"),
    ("remove", (0,), TypeError, "not int"),
    ("merge", (Index(n_bytes=16),), TypeError, "another Gallery, not Index"),
    ("merge", (Gallery(n_keypoints=99),), ValueError, "99 keypoints"),
    ("merge", (Gallery(pixel_model(128)),), ValueError, "build both alike"),
]


@pytest.mark.parametrize(("method", "arguments", "error", "message"), REFUSALS)
def test_a_call_that_is_refused_changes_nothing(method, arguments, error, message):
    gallery = gallery_of([0, 1])
    before = gallery.to_bytes()
    with pytest.raises(error, match=message):
        getattr(gallery, method)(*arguments)
    assert gallery.to_bytes() == before


def test_what_cannot_be_a_name_is_not_in_a_gallery():
    gallery = gallery_of([0])
    assert not any(name in gallery for name in (0, b"0", None, "\ud83c", "0" * 5000))


@pytest.mark.parametrize("is_opened", [False, True])
def test_threads_find_at_once(is_opened):
    gallery, frames = gallery_of(range(12)), [shown(picture(seed)) for seed in range(12)]
    gallery = reopened(gallery) if is_opened else gallery
    expected = [answer(gallery, frame) for frame in frames]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(answer, [gallery] * 36, 3 * frames)) == 3 * expected


def test_threads_find_while_others_add_remove_and_save():
    gallery, frame, is_done = reopened(gallery_of([0])), shown(picture(0)), threading.Event()

    def change(seed):
        gallery.add(str(seed), picture(seed))
        if seed % 2:
            gallery.remove(str(seed))
        elif seed % 10 == 0:
            assert str(seed) in reopened(gallery)

    def find():
        while True:
            assert names_in(gallery, frame) == gallery.names[:1] == ["0"]
            if is_done.is_set():
                return

    with ThreadPoolExecutor(4) as pool:
        finds = [pool.submit(find) for _ in range(2)]
        try:
            list(pool.map(change, range(1, 50)))
        finally:
            is_done.set()
        for each in finds:
            each.result()
    assert sorted(map(int, gallery.names)) == list(range(0, 50, 2))
