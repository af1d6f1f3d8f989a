"""On every machine, the index gives the results and the files that Python gets here."""

import functools

import numpy as np
import pytest

from halfhash import Index
from tests.encoder_c import index_calls
from tests.encoder_c.index_calls import (
    ARGUMENT,
    CAPACITY,
    CHECKSUM,
    MAGIC,
    NOT_FINITE,
    TRUNCATED,
    VERSION,
    Call,
    assert_replies,
)
from tests.encoder_c.machines import AT_END
from tests.support.indexes import (
    clustered_codes,
    clustered_rows,
    index_of,
    scan_within,
    spread_ids,
    trained,
)

# Just enough for cells, since the slowest machines are emulated.
N_ROWS = 2_200


class Script:
    """Does each step to a Python index, and keeps the call that must do the same in C."""

    def __init__(self, model, metric, n_bytes, capacity):
        self.new = functools.partial(Index, model, metric, n_bytes=n_bytes)
        self.index, self.calls, self.are_codes = self.new(), [], model is None
        numbers = capacity, n_bytes or 0, metric == "cosine"
        self.keep(Call("create", numbers, model.to_bytes() if model else b""))

    def keep(self, call):
        call.count, call.offset = len(self.index), [AT_END, 1, AT_END, 0, 3][len(self.calls) % 5]
        self.calls.append(call)

    def put(self, index, rows, ids):
        (index.add_codes if self.are_codes else index.add)(rows, ids)

    def add(self, rows, ids=None, gap=0):
        self.put(self.index, rows, ids)
        self.keep(Call("add", rows=rows, are_codes=self.are_codes, ids=ids, gap=gap))

    def remove(self, ids):
        self.index.remove(ids)
        self.keep(Call("remove", ids=ids))

    def merge(self, rows, ids):
        self.put(other := self.new(), rows, ids)
        file = other.to_bytes()
        self.index.merge(Index.from_bytes(file))
        self.keep(Call("merge", file=file))

    def search(self, queries, k, effort, allowed=None):
        method = self.index.search_codes if self.are_codes else self.index.search
        distances, ids = method(queries, k, effort=effort, allowed=allowed)
        fields = {"ids": allowed, "results": (np.where(ids == -1, np.inf, distances), ids)}
        self.keep(index_calls.search(queries, k, effort, are_codes=self.are_codes, **fields))

    def within(self, codes, radius):
        self.keep(index_calls.within(codes, radius, self.index.within(codes, radius)))

    def reopen(self):
        file = self.index.to_bytes()
        self.keep(Call("save", results=[np.frombuffer(file, np.uint8)]))
        self.index = Index.from_bytes(file)
        self.keep(Call("open", file=file))
        self.keep(Call("check"))


def life_of_an_index(model, metric, n_bytes, rows):
    """From empty, through a full one that must grow, to a file that is changed again."""
    queries, extra, rows = rows[:5], rows[5:50], rows[50:]
    script, ids = Script(model, metric, n_bytes, 37), spread_ids(len(rows) - 37)
    codes = model.encode(queries) if model else queries

    def look():
        for k, effort in [(1, 0.1), (10, 1), (40, np.inf)]:
            script.search(queries, k, effort)
        script.search(queries[:2], 4, 1, allowed=[*ids[:90:9], 3, 4])
        script.within(codes, 2)

    look()
    script.add(rows[:37], gap=3)
    look()
    script.keep(Call("copy", (len(rows) + 30,)))
    script.add(rows[37:], ids)
    script.keep(Call("tables", (2,)))
    look()
    script.remove(ids[:60:2])
    script.add(extra[:20], ids[:20])
    script.merge(extra[20:], range(100, 125))
    look()
    script.reopen()
    look()
    script.keep(Call("tables", (5,)))
    script.within(codes, 7)
    script.keep(Call("copy", (len(script.index),)))
    script.remove(ids[20:])
    script.add(queries)
    script.reopen()
    return script.calls


@functools.cache
def codes_of(n_bytes, n_rows):
    return life_of_an_index(None, "l2", n_bytes, clustered_codes(n_rows, n_bytes))


@functools.cache
def rows_of(method, metric, dtype, n_rows):
    rows = clustered_rows(n_rows)
    rows = rows if dtype == "float32" else abs(2 * rows).astype(dtype)
    return life_of_an_index(trained(method, 37), metric, None, rows)


def test_ready_codes_of_any_length(machine):
    cases = [(n_bytes, 300) for n_bytes in (1, 2, 4, 7, 16, 31, 33, 48, 64, 65, 512)]
    cases += [(n_bytes, N_ROWS) for n_bytes in (3, 8, 32)]
    assert_replies(machine, [call for case in cases for call in codes_of(*case)])


def test_rows_of_any_type_with_and_without_a_decoder(machine):
    cases = [
        ("autoencoder", "cosine", "float32", 150),
        ("autoencoder", "l2", "float32", 150),
        *(
            (method, "l2", dtype, 120)
            for method in ("rhalf", "autoencoder")
            for dtype in ("uint8", "int8", "int16")
        ),
    ]
    assert_replies(machine, [call for case in cases for call in rows_of(*case)])


@pytest.mark.slow
def test_a_decoder_with_cells(machine):
    assert_replies(machine, rows_of("autoencoder", "cosine", "float32", N_ROWS))


def test_a_call_that_is_refused_changes_nothing(reader):
    model, rows = trained("autoencoder"), clustered_rows(20)
    index = Index(model)
    index.add(rows)
    file, other = index.to_bytes(), Index(model, "cosine").to_bytes()
    with_nan = np.vstack([rows[:1], rows[:1] * np.nan])
    refusals = [
        Call("create", (9, 0, 0), status=ARGUMENT),
        Call("create", (9, 513, 0), status=ARGUMENT),
        Call("create", (9, 8, 2), status=ARGUMENT),
        Call("create", (2**31, 8, 0), status=ARGUMENT),
        Call("create", (9, 8, 0), shortfall=1, status=CAPACITY),
        Call("open", file=file, shortfall=1, status=CAPACITY),
        Call("open", file=file[:-1], status=TRUNCATED),
        Call("open", file=model.to_bytes(), status=MAGIC),
        Call("open", file=file[:4] + b"\xff" + file[5:], status=VERSION),
        Call("copy", (19,), status=ARGUMENT),
        Call("copy", (40,), shortfall=1, status=CAPACITY),
        Call("add", rows=rows[:2], status=CAPACITY),
        Call("add", rows=rows[:2], ids=[1, -1], status=ARGUMENT),
        Call("add", rows=with_nan, ids=[1, 2], status=NOT_FINITE),
        Call("merge", file=other, status=ARGUMENT),
        Call("merge", file=file[:-1] + bytes([file[-1] ^ 1]), status=CHECKSUM),
        Call("save", shortfall=1, status=CAPACITY),
        Call("tables", (3,), shortfall=1, status=CAPACITY),
        index_calls.search(rows, 3, shortfall=1, status=CAPACITY),
        index_calls.search(rows, 3, np.nan, status=ARGUMENT),
        index_calls.search(with_nan, 3, status=NOT_FINITE),
    ]
    calls = [
        Call("create", (21,), model.to_bytes()),
        Call("add", rows=rows),
        *refusals,
        Call("save", results=[np.frombuffer(file, np.uint8)]),
        Call("open", file=file),
        Call("add", rows=rows[:1], status=ARGUMENT),
        Call("remove", ids=[1], status=ARGUMENT, count=20),
    ]
    assert_replies(reader, calls)


@pytest.mark.parametrize("has_tables", [False, True])
def test_within_reports_the_room_that_it_needs_and_stays_inside_its_own(reader, has_tables):
    codes = clustered_codes(N_ROWS, 8)
    offsets, *_ = scan_within(codes, range(N_ROWS), codes[:9], 3)
    calls = [Call("open", file=index_of(codes).to_bytes()), *[Call("tables", (3,))] * has_tables]
    for room in (0, 1, offsets[-1] - 1):
        fields = {"are_codes": True, "status": CAPACITY, "results": (offsets, [], [])}
        calls.append(Call("within", (3, room), rows=codes[:9], **fields))
    assert_replies(reader, calls)
