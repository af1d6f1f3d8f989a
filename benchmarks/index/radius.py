"""Every code within a radius of 3 in a million 64-bit codes, beside a scan and FAISS."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np

import halfhash
from benchmarks.common.reporting import markdown_table
from benchmarks.index import contenders, photo_codes
from benchmarks.index.measuring import (
    N_SINGLE_QUERIES,
    Array,
    best_seconds,
    microseconds,
    timed,
    times,
)
from benchmarks.index.photos import index_of

RADIUS = 3
N_BYTES = 8
N_QUERIES = 1_000
# Tables, bits of a key, and flipped bits. Each is exact, since tables * (flips + 1) > RADIUS.
_MULTI_HASHES = ((4, 16, 0), (2, 32, 1))
_SCAN, _INDEX = "`halfhash.within`", "`Index.within`"


def report(data: Path) -> str:
    real = photo_codes.database(data, photo_codes.N_CODES)[:, :N_BYTES].copy()
    real_queries = photo_codes.queries(data)[1][:N_QUERIES, :N_BYTES].copy()
    lines = [
        *_lines("The first 64 bits of the photos' codes", real, real_queries),
        *_lines("Random", *random_codes(len(real))),
    ]
    heading = ["Codes", "Search", "In a batch, µs", "Speed-up", "Singly, µs", "Speed-up"]
    return markdown_table(heading, lines)


def random_codes(n_codes: int) -> tuple[Array, Array]:
    """Codes, and queries that differ from one of them in 3 bits on average."""
    rng = np.random.default_rng(0)
    codes = rng.integers(0, 256, (n_codes, N_BYTES), np.uint8)
    flips = rng.random((N_QUERIES, 8 * N_BYTES)) < RADIUS / (8 * N_BYTES)
    return codes, rng.choice(codes, N_QUERIES) ^ np.packbits(flips, axis=1)


def _lines(title: str, codes: Array, queries: Array) -> Iterator[list[str]]:
    index = index_of(codes)
    searches: dict[str, Callable[[Array], tuple[Array, ...]]] = {
        _SCAN: partial(halfhash.within, database=codes, radius=RADIUS, n_jobs=1),
        _INDEX: partial(index.within, radius=RADIUS),
    }
    expected = searches[_SCAN](queries)
    found, first_seconds = timed(lambda: searches[_INDEX](queries))
    np.testing.assert_equal(found, expected)
    for n_tables, key_bits, n_flips in _MULTI_HASHES:
        peer = contenders.faiss_multi_hash(codes, n_tables, key_bits)
        peer.nflip = n_flips
        # FAISS's radius is exclusive.
        search = partial(peer.range_search, thresh=RADIUS + 1)
        np.testing.assert_array_equal(search(queries)[0], expected[0])
        searches[f"FAISS BHash{n_tables}x{key_bits}"] = search

    singles = queries[:N_SINGLE_QUERIES, None]
    batch = best_seconds({name: partial(search, queries) for name, search in searches.items()})
    single = best_seconds({name: lambda s=s: list(map(s, singles)) for name, s in searches.items()})
    notes = {
        _SCAN: f"{title}: {len(codes):,}, with {expected[0][-1] / len(queries):.1f} found a query",
        _INDEX: f"The first call builds the tables, and takes {1e3 * first_seconds:.0f} ms",
    }
    for name in searches:
        yield [
            notes.get(name, ""),
            name,
            microseconds(batch[name] / len(queries)),
            times(batch[_SCAN] / batch[name]),
            microseconds(single[name] / len(singles)),
            times(single[_SCAN] / single[name]),
        ]
