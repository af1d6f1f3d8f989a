"""A gallery with awkward names, and frames that show its pictures."""

from functools import cache

import numpy as np

import halfhash
from tests.export.packages import HOSTILE
from tests.support.galleries import clutter, error_of, picture, shown

NAMES = [HOSTILE, 'say "$HOME" [bold]', "caf\udce9", "\u6d77\u62a5", *"abcdef"]


@cache
def ten_pictures():
    gallery = halfhash.Gallery()
    for number, name in enumerate(NAMES):
        gallery.add(name, picture(number))
    return halfhash.Gallery.from_bytes(gallery.to_bytes())


def view(number, corners, background=None):
    """A frame of 320 x 240 with the picture's outer corners at these points."""
    return shown(
        picture(number), corners, clutter((320, 240)) if background is None else background
    )


def frames():
    """Each picture alone, then two together, then none."""
    rng = np.random.default_rng(0)
    upright = np.array([[45, 30], [275, 30], [275, 210], [45, 210]])
    alone = [view(number, upright + rng.uniform(-20, 20, (4, 2))) for number in range(len(NAMES))]
    left = np.array([[5, 215], [5, 25], [155, 25], [155, 215]])
    return np.array(
        [
            *alone,
            view(1, left, view(2, left + np.array([160, 0]))),
            picture(40),
        ]
    )


def assert_pythons_sightings(found):
    """`found` has a list of (name as bytes, corners) for each of `frames`."""
    expected = [ten_pictures().find(frame) for frame in frames()]
    drawn = [{name} for name in NAMES] + [set(NAMES[1:3]), set()]
    assert [{one.name for one in sightings} for sightings in expected] == drawn
    for ours, theirs in zip(found, expected, strict=True):
        assert [name.decode(errors="surrogateescape") for name, _ in ours] == [
            one.name for one in theirs
        ]
        for (_, corners), one in zip(ours, theirs, strict=True):
            assert error_of(one, corners) <= 0.1


def read_sightings(file):
    """For each frame, a count. For each sighting, its corners, its name's size and its name."""

    def number():
        return int.from_bytes(file.read(4), "little")

    def sighting():
        corners = np.frombuffer(file.read(32), "<f4").reshape(4, 2)
        return file.read(number()), corners

    return [[sighting() for _ in range(number())] for _ in frames()]
