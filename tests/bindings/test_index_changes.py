"""Adding, replacing, removing and merging, against a plain dictionary."""

import pickle
import threading
import warnings
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from halfhash import Index
from tests.support.indexes import (
    FEW,
    MANY,
    assert_same,
    clustered_codes,
    clustered_rows,
    index_of,
    scan,
    scan_within,
    spread_ids,
    trained,
)

sizes = pytest.mark.parametrize("n_rows", [FEW, MANY])


class Twins:
    """An index and a dictionary, which are given the same random operations."""

    def __init__(self, n_rows, seed, path):
        self.n_rows, self.path, self.rng = n_rows, path, np.random.default_rng(seed)
        self.index, self.rows = self.new(), {}
        # Few enough that they are often drawn again.
        self.pool = np.concatenate([spread_ids(n_rows), np.arange(n_rows)])

    def some_ids(self):
        count = self.rng.choice([0, 1, 3, self.n_rows // 30, self.n_rows // 2])
        return self.rng.choice(self.pool, count)

    def fill(self, index, ids):
        rows = self.draw(len(ids))
        assert np.array_equal(self.put(index, rows, ids), ids)
        self.rows.update(zip(ids.tolist(), rows, strict=True))

    def add(self):
        self.fill(self.index, self.some_ids())

    def add_without_ids(self):
        rows = self.draw(self.rng.integers(1, 50))
        ids = self.put(self.index, rows, None).tolist()
        assert ids == list(range(ids[0], ids[0] + len(rows)))
        assert ids[0] > max(self.rows, default=-1)
        self.rows.update(zip(ids, rows, strict=True))

    def remove(self):
        ids = self.some_ids() if self.rng.random() < 0.9 else np.int64(list(self.rows))
        removed = [self.rows.pop(each) for each in ids.tolist() if each in self.rows]
        assert self.index.remove(ids) == len(removed)

    def merge(self):
        other, ids = self.new(), self.some_ids()
        collides = not self.rows.keys().isdisjoint(ids.tolist())
        self.fill(other, ids)
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            self.index.merge(other)
        assert len(caught) == collides

    def reopen(self):
        self.index.save(self.path)
        self.index = Index.load(self.path)
        self.index.check()

    def run(self, n_steps):
        self.fill(self.index, self.pool[::2])
        steps = [self.add] * 3 + [self.remove] * 3 + [self.add_without_ids, self.merge, self.reopen]
        for step in self.rng.choice(steps, n_steps):
            step()
            assert len(self.index) == len(self.rows)
            assert sorted(self.index.ids.tolist()) == sorted(self.rows)
            queries = self.draw(3)
            self.check(queries, np.array([*self.rows.values(), *queries])[:-3], list(self.rows))

    def assert_full_of_live_ids(self, found):
        for row in found.tolist():
            assert len(self.rows.keys() & row) == min(len(row), len(self.rows))


class CodeTwins(Twins):
    put = staticmethod(Index.add_codes)

    def new(self):
        return Index(n_bytes=9)

    def draw(self, count):
        return clustered_codes(count, 9, self.rng.integers(1 << 30))

    def check(self, queries, codes, ids):
        found = self.index.search_codes(queries, effort=np.inf)
        assert_same(found, scan(codes, ids, queries, 10))
        assert_same(self.index.within(queries, 4), scan_within(codes, ids, queries, 4))
        self.assert_full_of_live_ids(self.index.search_codes(queries, effort=0.2)[1])


class DecoderTwins(Twins):
    """A row's estimated distance must be what it is in an index with no history."""

    put = staticmethod(Index.add)

    def new(self):
        return Index(trained("autoencoder"))

    def draw(self, count):
        return clustered_rows(count, self.rng.integers(1 << 30))

    def check(self, queries, rows, ids):
        fresh = self.new()
        fresh.add(rows, np.int64(ids))
        assert_same(self.index.search(queries, effort=np.inf), fresh.search(queries, effort=np.inf))
        self.assert_full_of_live_ids(self.index.search(queries, effort=0.2)[1])


@sizes
@pytest.mark.parametrize("seed", range(3))
def test_random_operations_on_codes(tmp_path, n_rows, seed):
    CodeTwins(n_rows, seed, tmp_path / "index.hhi").run(50)


@pytest.mark.parametrize(("n_rows", "n_steps"), [(FEW, 60), (MANY, 20)])
def test_random_operations_with_a_decoder(tmp_path, n_rows, n_steps):
    DecoderTwins(n_rows, 0, tmp_path / "index.hhi").run(n_steps)


@pytest.mark.parametrize("n_rows", [500, MANY])
def test_an_emptied_index_can_be_filled_again(n_rows):
    codes = clustered_codes(n_rows, 8)
    index = index_of(codes)
    assert index.remove(range(n_rows)) == n_rows
    assert len(index) == len(Index.from_bytes(index.to_bytes())) == 0
    assert (index.search_codes(codes[:2])[1] == -1).all()
    index.add_codes(codes[:500], range(500))
    assert len(index) == 500
    assert_same(index.search_codes(codes[:5]), scan(codes[:500], range(500), codes[:5], 10))


@sizes
def test_an_id_added_again_is_found_once_with_its_last_row(n_rows):
    codes = np.random.default_rng(0).integers(0, 256, (n_rows + 3, 16), np.uint8)
    index = index_of(codes[:n_rows])
    index.remove([7])
    index.add_codes(codes[-3:], [7, 8, 8])
    for each in (index, Index.from_bytes(index.to_bytes())):
        assert len(each) == n_rows
        offsets, _, ids = each.within(codes[[7, 8, -3, -2, -1]], 0)
        assert (np.diff(offsets).tolist(), ids.tolist()) == ([0, 0, 1, 0, 1], [7, 8])


@sizes
def test_rounds_of_adding_and_removing_leave_the_file_no_larger_than_a_fresh_one(n_rows):
    codes = clustered_codes(n_rows, 8)
    index = index_of(codes)
    for turn in range(10):
        index.remove(index.add_codes(clustered_codes(n_rows, 8, turn), spread_ids(n_rows, turn)))
        index.add_codes(codes[turn::3], range(turn, n_rows, 3))
    assert len(index.to_bytes()) <= len(index_of(codes).to_bytes())


def test_automatic_ids_count_on_from_the_largest_so_far():
    index, codes = Index(n_bytes=4), clustered_codes(2, 4)
    index.add_codes(codes, [-9, -5])
    assert index.add_codes(codes).tolist() == [0, 1]
    index.add_codes(codes, [70, 3])
    index.remove([70])
    assert index.add_codes(codes).tolist() == [71, 72]
    index.remove([71, 72])
    assert pickle.loads(pickle.dumps(index)).add_codes(codes).tolist() == [73, 74]


def test_the_extreme_ids_are_kept_and_automatic_ids_do_not_wrap():
    codes, ids = np.zeros((5, 4), np.uint8), [-(2**63), -2, 0, 2**32, 2**63 - 1]
    index = Index.from_bytes(index_of(codes, ids[::-1]).to_bytes())
    with pytest.raises(ValueError, match="id"):
        index.add_codes(codes)
    assert index.search_codes(codes[:1], 6)[1].tolist() == [[*ids, -1]]


@pytest.mark.parametrize("method", ["itq", "autoencoder"])
def test_merged_shards_answer_as_one_index_does(method):
    rows, queries = clustered_rows(MANY), clustered_rows(9, seed=1)
    whole, merged = Index(trained(method)), Index(trained(method))
    whole.add(rows)
    for ids in np.array_split(np.arange(MANY), 4):
        shard = Index(trained(method))
        shard.add(rows[ids], ids)
        merged.merge(pickle.loads(pickle.dumps(shard)))
        assert len(shard) == len(ids)
    assert_same(merged.search(queries, effort=np.inf), whole.search(queries, effort=np.inf))
    assert merged.add(rows[:1]).tolist() == [MANY]


def test_a_merge_warns_of_ids_in_both_and_keeps_the_others_rows():
    index, other = index_of(np.uint8([[1], [2]])), index_of(np.uint8([[3], [4]]), [1, 2])
    with pytest.warns(UserWarning, match="id"):
        index.merge(other)
    assert index.within(np.uint8([[1], [2], [3], [4]]), 0)[0].tolist() == [0, 1, 1, 2, 3]


@pytest.mark.filterwarnings("ignore:.*ids?\\b")
def test_merging_an_index_into_itself_changes_nothing():
    codes = clustered_codes(FEW, 8)
    index = index_of(codes)
    index.merge(index)
    assert_same(index.search_codes(codes[:9]), scan(codes, range(FEW), codes[:9], 10))


@pytest.mark.parametrize("is_mapped", [False, True])
def test_threads_search_at_once(tmp_path, is_mapped):
    codes, queries = clustered_codes(MANY, 8), clustered_codes(40, 8, seed=1)
    index = index_of(codes)
    if is_mapped:
        index.save(tmp_path / "index.hhi")
        index = Index.load(tmp_path / "index.hhi")
    nearest = scan(codes, range(MANY), queries, 8)
    near = [scan_within(codes, range(MANY), queries, radius) for radius in range(8)]

    def search(turn):
        k = 1 + turn % 8
        assert_same(index.within(queries, k - 1), near[k - 1])
        assert_same(index.search_codes(queries, k, effort=np.inf), [a[:, :k] for a in nearest])

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(search, range(48)))


def test_threads_search_while_others_add_and_remove():
    """The rows that come and go are far from the queries, so the answers must never change."""
    codes, index, is_done = clustered_codes(FEW, 16), Index(n_bytes=16), threading.Event()
    codes[:, :10] = 0
    index.add_codes(codes)
    nearest, near = scan(codes, range(FEW), codes[:20], 5), scan_within(codes, range(FEW), codes, 3)

    def change(seed):
        far = clustered_codes(MANY, 16, seed)
        far[:, :10] = 0xFF
        for part in np.split(far, 25):
            index.remove(index.add_codes(part)[::2])

    def search():
        while True:
            assert_same(index.search_codes(codes[:20], 5, effort=np.inf), nearest)
            assert_same(index.within(codes), near)
            if is_done.is_set():
                return

    with ThreadPoolExecutor(4) as pool:
        searches = [pool.submit(search) for _ in range(2)]
        try:
            list(pool.map(change, range(2)))
        finally:
            is_done.set()
        for each in searches:
            each.result()
    assert len(index) == len(set(index.ids)) == FEW + MANY
