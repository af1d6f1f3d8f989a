"""A stored gallery keeps finding its pictures. How it matches them is free to change."""

import numpy as np
import PIL.Image

from halfhash import Gallery
from tests.encoder_c.gallery_calls import Call, find
from tests.encoder_c.index_calls import assert_replies
from tests.encoder_c.machines import runner
from tests.encoder_c.test_golden import EVERY_MACHINE, GOLDEN, every_machine
from tests.golden.record_gallery import CORNERS, SIZES
from tests.support.galleries import error_of, picture

FILE = (GOLDEN / "pictures.hhg").read_bytes()
with PIL.Image.open(GOLDEN / "frame.png") as image:
    FRAME = np.array(image)


def assert_finds_the_truth(gallery):
    sightings = gallery.find(FRAME)
    assert sorted(one.name for one in sightings) == sorted(CORNERS)
    for one in sightings:
        assert one.size == SIZES[one.name]
        assert error_of(one, CORNERS[one.name]) < 3


def test_the_golden_gallery_opens_whole_finds_its_pictures_and_can_be_changed(kernel):
    gallery = Gallery.from_bytes(FILE)
    assert gallery.names == list(SIZES)
    assert_finds_the_truth(gallery)
    gallery.remove("other 0")
    gallery.add("new", picture(99))
    assert_finds_the_truth(Gallery.from_bytes(gallery.to_bytes()))


@every_machine(but="cortex-m0")
def test_every_machine_finds_the_golden_pictures_where_python_does(name):
    seen = [(one.name, one.size, one.corners) for one in Gallery.from_bytes(FILE).find(FRAME)]
    calls = [Call("open", file=FILE, offset=1), Call("check", count=len(SIZES))]
    assert_replies(runner(EVERY_MACHINE[name]), [*calls, find(FRAME, seen, margin=0.1)])
