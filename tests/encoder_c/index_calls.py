"""Requests for driver/index_calls.h, each with the reply that it should get."""

import struct
from dataclasses import dataclass, field

import numpy as np

from tests.encoder_c.machines import AT_END, header, sized, words

CALLS = "create open open_flash copy add remove merge check save search tables within"
TYPES = ["uint8", "int8", "int16", "float32", "codes"]
OK, ARGUMENT, MAGIC, VERSION, TRUNCATED, CHECKSUM = range(0, -6, -1)
CAPACITY, NOT_FINITE, FRONT_END = -8, -9, -10


@dataclass
class Call:
    REQUEST = "index"

    name: str
    numbers: tuple = ()
    file: bytes = field(default=b"", repr=False)
    rows: np.ndarray | None = field(default=None, repr=False)
    are_codes: bool = False
    ids: object = field(default=None, repr=False)
    gap: int = 0  # bytes between rows
    shortfall: int = 0  # bytes that the call's memory lacks
    offset: int = AT_END
    # What the reply should hold. None is not compared.
    status: int = OK
    count: int | None = None
    results: tuple | None = field(default=None, repr=False)

    def pack(self, machine):
        head = header(self.REQUEST, machine, self.offset)
        head += words(CALLS.split().index(self.name), self.shortfall, *(*self.numbers, 0, 0, 0)[:3])
        ids = np.asarray([] if self.ids is None else self.ids, f"{machine.byte_order}i8")
        return head + self._values(machine) + words(self.ids is not None, len(ids)) + ids.tobytes()

    def _values(self, machine):
        if self.rows is None:
            return words(0, 0, 0) + sized(self.file)
        rows = self.rows.astype(self.rows.dtype.newbyteorder(machine.byte_order))
        kind = TYPES.index("codes" if self.are_codes else rows.dtype.name)
        stride = self.gap and self.gap + rows.shape[1] * rows.itemsize
        data = (b"\xff" * self.gap).join(row.tobytes() for row in rows)
        return words(kind, len(rows), stride) + sized(data)

    def unpack(self, replies, machine):
        types = {"save": ["u1"], "search": ["f4", "i8"], "within": ["f4", "i8"]}.get(self.name, [])
        results = []
        if self.name == "within":
            results.append(np.frombuffer(replies.read(4 * len(self.rows) + 4), "<u4"))
        results += [np.frombuffer(replies.sized(), machine.byte_order + each) for each in types]
        return replies.number("<i"), replies.number("<I"), results

    def assert_result(self, found, expected, where):
        np.testing.assert_array_equal(found, np.ravel(expected), where)


def search(queries, k, effort=1.0, **fields):
    return Call(
        "search", (k, *struct.unpack("I", struct.pack("f", effort))), rows=queries, **fields
    )


def within(codes, radius, results, **fields):
    """With exactly the room that the results need."""
    numbers = radius, len(results[2])
    return Call("within", numbers, rows=codes, are_codes=True, results=results, **fields)


def assert_replies(send, calls):
    for place, (call, (status, count, results)) in enumerate(zip(calls, send(calls), strict=True)):
        where = f"call {place}: {call}"
        assert status == call.status, where
        assert call.count in (None, count), where
        if call.results is not None:
            for found, expected in zip(results, call.results, strict=True):
                call.assert_result(found, expected, where)
