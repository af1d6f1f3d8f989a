"""On every machine, the gallery gives the files and the sightings that Python gets here."""

import functools
import warnings

import numpy as np
import pytest

import halfhash
from halfhash import Gallery
from tests.encoder_c.gallery_calls import Call, add, find, save
from tests.encoder_c.index_calls import (
    ARGUMENT,
    CAPACITY,
    CHECKSUM,
    FRONT_END,
    MAGIC,
    TRUNCATED,
    VERSION,
    assert_replies,
)
from tests.encoder_c.machines import AT_END, MACHINES, runner
from tests.support.galleries import SLANTED, clutter, picture, shown
from tests.support.models import half_model, pixel_model

MODEL = halfhash.load("pixels-128").to_bytes()
DOT = np.zeros((1, 1), np.uint8)


def small(seed):
    """The slowest machines are emulated."""
    return picture(seed, 200, 150)


def frame_of(*seeds):
    frame = clutter((400, 240))
    for place, seed in enumerate(seeds):
        frame = shown(small(seed), 0.55 * SLANTED + (190 * place - 70, 0), frame)
    return frame


class Script:
    """Does each step to a Python gallery, and keeps the call that must do the same in C.

    Without `room`, the C gallery grows as Python's does, so that both sort their rows alike.
    """

    def __init__(self, n_keypoints=250, room=None):
        self.gallery, self.calls, self.grows = Gallery(n_keypoints=n_keypoints), [], room is None
        self.native = self.gallery._native
        self.keep(Call("create", (*(room or (0, 0)), n_keypoints), MODEL))

    def keep(self, call):
        call.count, call.offset = len(self.gallery), [AT_END, 1, AT_END, 0, 3][len(self.calls) % 5]
        self.calls.append(call)

    def change(self, method, *arguments):
        """The text of its warnings."""
        names = self.gallery.names
        with warnings.catch_warnings(record=True, action="always") as caught:
            method(*arguments)
        if self.grows and self.native is not self.gallery._native:
            self.native = self.gallery._native
            room, used = self.native.settings, len("".join(names).encode())
            self.calls.append(Call("copy", (room.capacity - len(names), room.name_bytes - used)))
        return " ".join(str(warning.message) for warning in caught)

    def add(self, name, image, duplicate="", **fields):
        said = self.change(self.gallery.add, name, image)
        assert ("duplicate" in said) == bool(duplicate)
        self.keep(add(name, image, results=("texture" in said, duplicate.encode()), **fields))

    def remove(self, name, **fields):
        self.change(self.gallery.remove, name)
        self.keep(Call("remove", text=name.encode(), **fields))

    def merge(self, pictures):
        other = Gallery(n_keypoints=self.gallery.n_keypoints)
        for name, image in pictures.items():
            other.add(name, image)
        file = other.to_bytes()
        self.change(self.gallery.merge, Gallery.from_bytes(file))
        self.keep(Call("merge", file=file))

    def find(self, frame, names, capacity=16, **fields):
        seen = [(one.name, one.size, one.corners) for one in self.gallery.find(frame)]
        assert sorted(name for name, *_ in seen) == names
        self.keep(find(frame, seen[:capacity], capacity, margin=0.1, **fields))

    def reopen(self):
        self.keep(save(self.gallery))
        self.gallery = Gallery.from_bytes(file := self.gallery.to_bytes())
        self.native = self.gallery._native
        self.keep(Call("open", file=file))
        self.keep(Call("check"))


@functools.cache
def life_of_a_gallery():
    """From empty, through enough pictures for cells, to a file that is changed again."""
    script = Script()
    script.find(frame_of(0), [])
    for seed in range(3):
        script.add(f"é{seed}", small(seed), gap=seed)
    script.add("", DOT)
    script.find(frame_of(1), ["é1"], gap=5)
    script.merge({f"é{seed}": small(seed) for seed in range(2, 14)})
    script.remove("é0")
    script.add("é1", small(20))
    script.add("again\0", small(5), duplicate="é5")
    script.find(frame_of(0, 20), ["é1"])
    script.reopen()
    for capacity in (0, 1, 2):
        script.find(frame_of(3, 12), ["é12", "é3"], capacity)
    script.find(DOT, [])
    script.remove("é3")
    script.add("tall", np.rot90(small(21)))
    script.find(frame_of(21, 3), ["tall"])
    script.reopen()
    return script.calls


def test_every_machine_gives_the_files_and_sightings_of_python(machine):
    assert_replies(machine, life_of_a_gallery())


@pytest.mark.parametrize("n_pictures", [1, 3, 9])
def test_a_full_gallery_replaces_pictures_by_the_names_that_it_holds(reader, n_pictures):
    """Each name points into the gallery, whose names move as it closes its gaps."""
    names = [chr(97 + number) * (1 + number % 4) for number in range(n_pictures)]
    script = Script(10, room=(n_pictures, len("".join(names))))
    for seed, name in enumerate(names):
        script.add(name, picture(seed, 64, 64))
    for turn in range(2 * n_pictures):
        owner = turn // 2 % n_pictures
        script.add(script.gallery.names[owner], picture(20 + turn, 64, 64), owner=owner)
    script.keep(add("z", DOT, status=CAPACITY))
    script.keep(save(script.gallery))
    script.remove(script.gallery.names[0], owner=0)
    script.add("z", DOT)
    script.reopen()
    assert_replies(reader, script.calls)


def test_a_call_that_is_refused_changes_nothing(reader):
    def file_of(*names, **settings):
        gallery = Gallery(**{"n_keypoints": 60, **settings})
        for seed, name in enumerate(names):
            gallery.add(name, small(seed))
        return gallery.to_bytes()

    file = file_of("a")
    refusals = [
        Call("create", (1, 1), status=ARGUMENT),
        Call("create", (1, 1), half_model(128, 8).to_bytes(), status=FRONT_END),
        Call("create", (100_001, 1), MODEL, status=ARGUMENT),
        Call("create", (1, 2**32 - 1), MODEL, status=ARGUMENT),
        Call("create", (1, 1, 2001), MODEL, status=ARGUMENT),
        Call("create", (1, 1), MODEL, shortfall=1, status=CAPACITY),
        Call("open", file=file, shortfall=1, status=CAPACITY),
        Call("open", file=file[:-1], status=TRUNCATED),
        Call("open", file=MODEL, status=MAGIC),
        Call("open", file=file[:4] + b"\xff" + file[5:], status=VERSION),
        Call("copy", (100_000, 0), status=ARGUMENT),
        Call("copy", (2**32 - 1, 0), status=ARGUMENT),
        Call("copy", (0, 2**32 - 1), status=ARGUMENT),
        Call("copy", (1, 1), shortfall=1, status=CAPACITY),
        add("a", small(1), shortfall=1, status=CAPACITY),
        add("long", DOT, status=CAPACITY),
        add("x" * 4097, DOT, status=ARGUMENT),
        add("a", np.zeros((1, 8193), np.uint8), status=ARGUMENT),
        add("a", np.zeros((0, 5), np.uint8), status=ARGUMENT),
        Call("remove", text=b"absent"),
        Call("merge", file=file_of("a", "b", "c"), status=CAPACITY),
        Call("merge", file=file_of("a", "long"), status=CAPACITY),
        Call("merge", file=file_of(n_keypoints=61), status=ARGUMENT),
        Call("merge", file=file_of(model=pixel_model(128)), status=ARGUMENT),
        Call("merge", file=file[:-1] + bytes([file[-1] ^ 1]), status=CHECKSUM),
        Call("save", shortfall=1, status=CAPACITY),
        find(small(0), [], shortfall=1, status=CAPACITY),
    ]
    calls = [
        Call("create", (2, 4, 60), MODEL),
        add("a", small(0)),
        *refusals,
        save(Gallery.from_bytes(file)),
        Call("open", file=file),
        add("a", DOT, status=ARGUMENT),
        Call("merge", file=file, status=ARGUMENT),
        Call("save", status=ARGUMENT),
        Call("remove", text=b"a", status=ARGUMENT, count=1),
    ]
    assert_replies(reader, calls)


def test_a_size_that_would_wrap_in_32_bits_is_refused():
    """Each of these needs over 4 GB."""
    cases = [(128, 100_000, 2000), (128, 100_000, 1100), (8, 100_000, 2000), (4096, 32_768, 256)]
    calls = [
        Call("create", (capacity, 2**29 - 1, most), pixel_model(n_bits).to_bytes(), status=ARGUMENT)
        for n_bits, capacity, most in cases
    ]
    assert_replies(runner(MACHINES["armv7"]), calls)
