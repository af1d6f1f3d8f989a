"""Every offset with every awkward length, for every kind, where other tests draw a sample."""

import itertools

import numpy as np

from tests.encoder_c.machines import AT_END, Encode, Search
from tests.support import oracle
from tests.support.models import MAKERS, byte_rows

BITS = [1, 7, 9, 57, 65, 257]
OFFSETS = [*range(1, 8), AT_END]


def test_every_kind_gives_its_codes_and_zero_padding_at_every_offset(machine):
    cases = []
    for make, n_bits in itertools.product(MAKERS.values(), BITS):
        model = make(19, n_bits)
        for offset, dtype in itertools.product(OFFSETS, ["uint8", "float32"]):
            cases.append((model, Encode(model.to_bytes(), byte_rows(dtype, 3, 19), offset=offset)))
    replies = machine([request for _, request in cases])
    for (model, request), reply in zip(cases, replies, strict=True):
        assert reply.status == 0
        codes = np.frombuffer(reply.codes, np.uint8).reshape(3, -1)
        oracle.assert_agrees(model._spec, request.rows, codes)
        assert not np.unpackbits(codes, axis=1, bitorder="little")[:, model.n_bits :].any()


def test_search_counts_the_last_bit_at_every_offset(machine):
    requests = []
    for n_bits, offset in itertools.product(BITS, OFFSETS):
        bits = np.zeros((40, n_bits), bool)
        bits[:-1, -1] = True
        codes = np.packbits(bits, axis=1, bitorder="little")
        requests.append(Search("knn", codes[-1:], codes, 2, 2, offset=offset))
    assert [reply.hits for reply in machine(requests)] == [[[0, 39, 0], [0, 0, 1]]] * len(requests)
