"""Requests for driver/gallery_calls.h, each with the reply that it should get."""

from dataclasses import dataclass, field

import numpy as np

from tests.encoder_c import index_calls
from tests.encoder_c.machines import sized, words


@dataclass
class Call(index_calls.Call):
    """Its rows are those of a grey image."""

    REQUEST = "gallery"

    text: bytes = field(default=b"", repr=False)  # a picture's name
    owner: int | None = None  # a picture, whose name's own bytes stand in for those of `text`
    margin: float = 0  # for the results

    def pack(self, machine):
        owner = 0 if self.owner is None else self.owner + 1
        return super().pack(machine) + sized(self.text) + words(owner)

    def unpack(self, replies, machine):
        results = []
        if self.name == "save":
            results = [np.frombuffer(replies.sized(), np.uint8)]
        elif self.name == "add":
            results = [replies.number("<I"), replies.sized()]
        elif self.name == "search":
            for _ in range(replies.number("<I")):
                results += [replies.sized(), [replies.number("<I"), replies.number("<I")]]
                results += [np.frombuffer(replies.sized(), machine.byte_order + "f4")]
        return replies.number("<i"), replies.number("<I"), results

    def assert_result(self, found, expected, where):
        if isinstance(expected, bytes):
            assert found == expected, where
        else:
            np.testing.assert_allclose(found, np.ravel(expected), 0, self.margin, err_msg=where)


def add(name, image, **fields):
    """The results are whether it is plain, and the name of its duplicate."""
    return Call("add", (image.shape[1],), rows=image, text=name.encode(), **fields)


def find(frame, seen, capacity=16, **fields):
    """`seen` has the name, size and corners of each sighting."""
    results = [part for name, *rest in seen for part in (name.encode() + b"\0", *rest)]
    return Call("search", (frame.shape[1], capacity), rows=frame, results=results, **fields)


def save(gallery, **fields):
    return Call("save", results=[np.frombuffer(gallery.to_bytes(), np.uint8)], **fields)
