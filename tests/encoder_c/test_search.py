import functools
import itertools

import numpy as np
import pytest

from tests.encoder_c.machines import AT_END, EVERYTHING, MACHINES, Found, Search, params, runner
from tests.support import oracle
from tests.support.models import related_codes

LENGTHS = [1, 2, 3, 4, 7, 8, 9, 15, 16, 17, 32, 33, 48, 64, 124, 125, 512, 513]
SIZES = [(0, 5), (5, 0), (1, 1), (33, 1), (2, 70), (31, 9), (67, 41)]


@functools.cache
def cases():
    rng = np.random.default_rng(0)
    made = []
    for seed, (n_bytes, (n_a, n_b)) in enumerate(itertools.product(LENGTHS, SIZES)):
        a, b = related_codes(n_a, n_b, n_bytes, seed)
        offset = AT_END if seed % 2 else int(rng.integers(8))
        k = int(rng.choice([1, 2, 3, 12, 50]))
        made.append((Search("knn", a, b, n_a * k, k, offset=offset), oracle.knn(a, b, k)))
        radius = int(rng.choice([0, n_bytes, 4 * n_bytes, 8 * n_bytes, EVERYTHING]))
        hits = oracle.within(a, b, radius)
        made.append((Search("within", a, b, len(hits), radius, offset=offset), hits))
        for mutual in (False, True):
            rules = int(rng.choice([0, 500, 800, 1000])), int(rng.choice([n_bytes, EVERYTHING]))
            request = Search("match", a, b, n_a, *rules, mutual, offset)
            made.append((request, oracle.match(a, b, *rules, mutual)))
    return made


def test_searches_match_their_definitions_at_every_length(machine):
    replies = machine([request for request, _ in cases()])
    for (request, hits), reply in zip(cases(), replies, strict=True):
        assert reply == Found(0, len(hits), hits), request


@pytest.mark.parametrize(
    "name", params({name: m for name, m in MACHINES.items() if m.kernel == "avx2"})
)
def test_searches_by_table_match_the_definition(name):
    requests, expected = [], []
    for n_bytes, n_b in itertools.product([1, 7, 16, 32, 51, 64], [128, 129, 191]):
        a, b = related_codes(37, n_b, n_bytes, n_b)
        a[0] = 0xFF  # whose sums are the largest, and wrap at 64 bytes
        # The farthest that codes can be, and a nearest code that is alone in the last block.
        for database in (np.tile(~a[0], (n_b, 1)), np.vstack([b[1:], a[1]])):
            k, radius = (2, 8 * n_bytes) if n_b % 2 else (20, 3 * n_bytes)
            near = oracle.within(a, database, radius)
            requests.append(Search("knn", a, database, len(a) * k, k, offset=AT_END))
            requests.append(Search("within", a, database, len(near), radius, offset=AT_END))
            expected += [Found(0, len(hits), hits) for hits in (oracle.knn(a, database, k), near)]
    # The two nearest are kept for 2,048 codes at a time, and these have many ties.
    for n_bytes, n_b, k in [(2, 4_200, 2), (16, 2_049, 2), (16, 2_081, 1)]:
        a, b = related_codes(5, n_b, n_bytes, 0)
        b[-1] = a[0]
        requests.append(Search("knn", a, b, len(a) * k, k, offset=AT_END))
        expected.append(Found(0, len(a) * k, oracle.knn(a, b, k)))
    assert runner(MACHINES[name])(requests) == expected


def test_distances_that_share_a_chain_of_hits_stay_in_order(machine):
    distances = np.random.default_rng(0).choice([0, 1, 32, 33, 64, 96, 128], 150)
    a, b = np.zeros((3, 16), np.uint8), np.packbits(np.arange(128) < distances[:, None], axis=1)
    requests = [Search("knn", a, b, len(a) * k, k) for k in (3, 40, 160)]
    assert machine(requests) == [Found(0, 3 * k, oracle.knn(a, b, k)) for k in (3, 40, 160)]


def test_many_queries_that_share_a_few_codes_match_the_definition(machine):
    rng = np.random.default_rng(0)
    b = rng.integers(0, 256, (9, 8), np.uint8)
    a = b[rng.integers(9, size=150)] ^ np.packbits(rng.random((150, 64)) < 0.05, axis=1)
    requests = [Search("match", a, b, len(a), ratio, EVERYTHING, True) for ratio in (0, 100, 800)]
    expected = [oracle.match(a, b, ratio, EVERYTHING, True) for ratio in (0, 100, 800)]
    assert machine(requests) == [Found(0, len(hits), hits) for hits in expected]


def test_within_reports_the_room_that_it_needs_and_stays_inside_its_own(machine):
    a, b = related_codes(40, 50, 8)
    needed = len(oracle.within(a, b, 20))
    replies = machine([Search("within", a, b, room, 20) for room in (0, 1, needed - 1)])
    assert replies == [Found(-8, needed, [])] * 3
