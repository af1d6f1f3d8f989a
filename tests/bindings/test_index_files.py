"""Saving and loading an index, and what a failed save or a damaged file does."""

import pickle

import numpy as np
import pytest

import halfhash
from halfhash import Index
from tests.bindings.saved_files import (
    COPIES,
    assert_a_stopped_save_is_safe,
    posix_only,
    stops,
    through_a_file,
)
from tests.support.indexes import (
    FEW,
    MANY,
    assert_same,
    clustered_codes,
    clustered_rows,
    index_of,
    scan,
    spread_ids,
    trained,
)

QUERIES = clustered_rows(4, seed=1)


def filled(method, n_rows, metric="l2"):
    index = Index(trained(method), metric)
    index.add(clustered_rows(n_rows), spread_ids(n_rows))
    return index


@pytest.mark.parametrize("way", COPIES)
@pytest.mark.parametrize(
    ("method", "n_rows", "metric"),
    [("itq", 0, "l2"), ("itq", MANY, "l2"), ("autoencoder", FEW, "cosine")],
)
def test_a_copy_answers_alike_and_changes_alone(tmp_path, way, method, n_rows, metric):
    index = filled(method, n_rows, metric)
    other = COPIES[way](index, tmp_path / "index.hhi")
    assert (other.metric, other.n_bytes, len(other)) == (metric, 3, n_rows)
    assert other.model.fingerprint == trained(method).fingerprint
    assert other.to_bytes() == index.to_bytes()
    assert_same(other.search(QUERIES, effort=0.2), index.search(QUERIES, effort=0.2))
    other.add(QUERIES)
    assert (len(index), len(other)) == (n_rows, n_rows + 4)


def test_a_pickle_names_no_private_module():
    assert b"bindings" not in pickle.dumps(filled("itq", 3))


def test_changing_a_loaded_index_leaves_its_file_alone(tmp_path):
    index = through_a_file(filled("itq", FEW), path := tmp_path / "index.hhi")
    before = path.read_bytes()
    index.remove(index.ids[:9])
    index.add(QUERIES)
    assert path.read_bytes() == before


def test_an_index_does_not_share_the_callers_bytes():
    index = filled("itq", FEW)
    opened = Index.from_bytes(data := bytearray(index.to_bytes()))
    data[:] = bytes(len(data))
    assert_same(opened.search(QUERIES), index.search(QUERIES))


@posix_only
def test_saving_over_a_mapped_file_leaves_its_readers_whole(tmp_path):
    codes, path = clustered_codes(MANY, 8), tmp_path / "index.hhi"
    reader = through_a_file(index_of(codes), path)
    reader.save(path)
    writer = Index.load(path)
    writer.remove(range(5, MANY))
    writer.save(path)
    assert len(Index.load(path)) == 5
    path.unlink()
    reader.check()
    found = reader.search_codes(codes[-5:], effort=np.inf)
    assert_same(found, scan(codes, range(MANY), codes[-5:], 10))


@posix_only
@stops
def test_a_save_that_stops_halfway_leaves_the_old_file_whole(tmp_path, handler):
    old, new = (index_of(clustered_codes(n_rows, 8)) for n_rows in (FEW, MANY))
    assert_a_stopped_save_is_safe(old, new, tmp_path / "index.hhi", handler)


@pytest.mark.parametrize("method", ["rhalf", "autoencoder"])
def test_a_file_cut_at_any_length_is_refused(method):
    data = filled(method, 20).to_bytes()
    for length in range(len(data)):
        with pytest.raises(ValueError, match=r"\w+ \w+"):
            Index.from_bytes(data[:length])


def assert_damage_is_found(data, bits, folder):
    """If the file opens, a search may be wrong, but must return. It must never be copied."""
    codes = trained("rhalf").encode(QUERIES)
    for bit in bits:
        damaged = bytearray(data)
        damaged[bit // 8] ^= 1 << bit % 8
        with pytest.raises(ValueError, match=r"\w+ \w+"):
            Index.from_bytes(damaged)
        (path := folder / f"{bit}.hhi").write_bytes(damaged)
        try:
            index = Index.load(path)
        except ValueError:
            continue
        index.search(QUERIES, allowed=spread_ids(5) if bit % 2 else None)
        index.within(codes)
        with pytest.raises(ValueError, match="checksum"):
            index.check()
        with pytest.raises(ValueError, match="checksum"):
            index.add(QUERIES)
        with pytest.raises(ValueError, match="checksum"):
            index.save(folder / "again.hhi")
        with pytest.raises(ValueError, match="checksum"):
            Index(index.model, index.metric).merge(index)


@pytest.mark.parametrize(("method", "step"), [("rhalf", 3), ("autoencoder", 11)])
def test_a_flipped_bit_is_found_anywhere(tmp_path, method, step):
    data = filled(method, 12).to_bytes()
    assert_damage_is_found(data, range(0, 8 * len(data), step), tmp_path)


def test_a_flipped_bit_is_found_in_a_file_with_cells(tmp_path):
    data = filled("rhalf", MANY).to_bytes()
    # The parts that say where others lie are small, and near an end.
    from_an_end = np.geomspace(1, 4 * len(data), 150).astype(int)
    bits = np.union1d(from_an_end, 8 * len(data) - from_an_end)
    assert_damage_is_found(data, bits.tolist(), tmp_path)


@pytest.mark.parametrize("content", [b"", b"id,x\n1,2\n" * 20, bytes(4096)])
def test_another_kind_of_file_is_refused_by_name(tmp_path, content):
    (path := tmp_path / "notes.hhi").write_bytes(content)
    with pytest.raises(ValueError, match=r"notes\.hhi"):
        Index.load(path)


def test_a_model_and_an_index_are_not_taken_for_each_other(tmp_path):
    trained("itq").save(tmp_path / "a")
    filled("itq", 3).save(tmp_path / "b")
    with pytest.raises(ValueError, match="is a model, and an index is needed"):
        Index.load(tmp_path / "a")
    with pytest.raises(ValueError, match="is an index"):
        halfhash.load(tmp_path / "b")


def test_a_missing_file_or_folder_is_named(tmp_path):
    with pytest.raises(FileNotFoundError, match="absent"):
        Index.load(tmp_path / "absent.hhi")
    with pytest.raises(ValueError, match="absent does not exist"):
        Index(n_bytes=1).save(tmp_path / "absent/index.hhi")
