"""The forms in which an index takes its arguments, and its refusals."""

import numpy as np
import pandas as pd
import pytest

import halfhash
from halfhash import Index
from tests.bindings.array_forms import FORMS
from tests.support.indexes import (
    assert_same,
    clustered_codes,
    clustered_rows,
    index_of,
    scan,
    trained,
)
from tests.support.models import byte_rows, half_model

ROWS, CODES = clustered_rows(5), clustered_codes(5, 3)


def test_a_model_is_given_as_itself_by_name_or_by_path(tmp_path):
    model = halfhash.load("sift-64")
    model.save(path := tmp_path / "model.hhm")
    for given in (model, "sift-64", path, str(path)):
        index = Index(given)
        assert (index.model, index.n_bytes, index.metric, len(index)) == (model, 8, "l2", 0)
    assert Index(n_bytes=5).model is None


@pytest.mark.parametrize("form", FORMS)
def test_rows_may_come_in_any_form(form):
    model, rows = half_model(128, 64), byte_rows("uint8", 40, 128)
    index, codes = Index(model), model.encode(rows)
    index.add(FORMS[form](rows))
    assert_same(index.search(FORMS[form](rows)), scan(codes, range(40), codes, 10))


@pytest.mark.parametrize(
    "form", ["every other row", "every other column", "reversed", "Fortran order", "list"]
)
def test_codes_may_come_in_any_form(form):
    codes, index = clustered_codes(40, 8), Index(n_bytes=8)
    index.add_codes(FORMS[form](codes))
    assert_same(index.search_codes(FORMS[form](codes)), scan(codes, range(40), codes, 10))
    assert_same(index.within(FORMS[form](codes)), halfhash.within(codes, codes, 3))


@pytest.mark.parametrize("dtype", ["uint8", "int8", "int16", "float64"])
def test_a_decoder_gives_the_same_answers_for_any_type_of_the_same_values(dtype):
    rows = abs(clustered_rows(50)).round()
    floats, others = Index(trained("autoencoder")), Index(trained("autoencoder"))
    floats.add(rows)
    others.add(rows.astype(dtype))
    assert_same(others.search(rows.astype(dtype)), floats.search(rows))


@pytest.mark.parametrize(
    "ids",
    [
        [2, 4, 6, 8, 10],
        range(2, 12, 2),
        np.arange(2, 12)[::2],
        np.arange(2, 12, 2, dtype=np.uint8),
        np.arange(2, 12, 2, dtype=np.uint64),
        np.arange(2, 12, 2).astype(">i8"),
        np.frombuffer(b"\0" + np.arange(2, 12, 2).tobytes(), np.int64, offset=1),
        pd.Series([2, 4, 6, 8, 10]),
    ],
)
def test_ids_may_come_in_any_form(ids):
    index = Index(n_bytes=3)
    added = index.add_codes(CODES, ids)
    assert (added.dtype, added.tolist()) == (np.int64, [2, 4, 6, 8, 10])
    assert_same(index.search_codes(CODES, allowed=ids), scan(CODES, added, CODES, 10))
    assert index.remove(ids) == 5


def test_one_row_or_none_is_a_batch():
    index = Index(trained("itq"))
    assert index.add(ROWS[0], 7).tolist() == [7]
    assert index.add(ROWS[:0]).tolist() == index.add([], []).tolist() == []
    assert index.search(ROWS[0], 2)[1].tolist() == [[7, -1]]
    assert [array.shape for array in index.search(ROWS[:0], 2)] == [(0, 2), (0, 2)]
    assert [array.tolist() for array in index.within(CODES[:0])] == [[0], [], []]
    assert (index.remove([]), index.remove(7)) == (0, 1)


def test_the_index_keeps_its_own_copy_of_what_it_is_given_and_gives():
    codes, ids = CODES.copy(), np.arange(5)
    index = index_of(codes, ids)
    before = index.ids
    codes[:], ids[:] = 0, 9
    assert_same(index.search_codes(CODES), scan(CODES, range(5), CODES, 10))
    index.add_codes(clustered_codes(5000, 3))
    assert sorted(before) == [0, 1, 2, 3, 4]


@pytest.mark.parametrize(
    ("arguments", "error", "words"),
    [
        ({}, (TypeError, ValueError), "n_bytes"),
        ({"model": 32}, TypeError, "(?i)model"),
        ({"n_bytes": 0}, ValueError, "n_bytes"),
        ({"n_bytes": 513}, ValueError, "512"),
        ({"n_bytes": 2.5}, TypeError, "n_bytes"),
        ({"model": "sift-64", "n_bytes": 9}, (TypeError, ValueError), "n_bytes"),
        ({"model": "sift-64", "metric": "dot"}, ValueError, "cosine"),
    ],
)
def test_bad_settings_are_refused(arguments, error, words):
    with pytest.raises(error, match=words):
        Index(**{"model": None} | arguments)


def with_last(value):
    rows = clustered_rows(3000)
    rows[-1, -1] = value
    return rows


REFUSALS = {
    "too few features": (lambda i: i.add(ROWS[:, 1:]), "24"),
    "a NaN in the last row": (lambda i: i.add(with_last(np.nan)), "2,?999"),
    "an infinite query": (lambda i: i.search(with_last(np.inf)), "2,?999"),
    "short codes": (lambda i: i.add_codes(CODES[:, 1:]), "bytes"),
    "short query codes": (lambda i: i.search_codes(CODES[:, 1:]), "bytes"),
    "short codes for within": (lambda i: i.within(CODES[:, 1:]), "bytes"),
    "rows for codes": (lambda i: i.add_codes(ROWS), "uint8"),
    "too few ids": (lambda i: i.add(ROWS, [1, 2]), "ids"),
    "the id -1": (lambda i: i.add(ROWS, [9, 8, 7, 6, -1]), "-1"),
    "fractions for ids": (lambda i: i.add(ROWS, np.arange(5) + 0.5), "(?i)ids"),
    "text for ids": (lambda i: i.add(ROWS, list("abcde")), "(?i)ids"),
    "an id past int64": (lambda i: i.add(ROWS[:1], [2**63]), "(?i)id"),
    "an id past uint64": (lambda i: i.add(ROWS[:1], [2**64]), "(?i)id"),
    "a mask for ids": (lambda i: i.remove(np.ones(5, bool)), "(?i)ids"),
    "a mask for a filter": (lambda i: i.search(ROWS, allowed=np.ones(5, bool)), "mask"),
    "k of 0": (lambda i: i.search(ROWS, 0), r"\bk\b"),
    "a fraction for k": (lambda i: i.search(ROWS, 1.5), r"\bk\b"),
    "a negative effort": (lambda i: i.search(ROWS, effort=-1), "effort"),
    "NaN for effort": (lambda i: i.search(ROWS, effort=np.nan), "effort"),
    "text for effort": (lambda i: i.search(ROWS, effort="high"), "effort"),
    "a negative radius": (lambda i: i.within(CODES, -1), "radius"),
    "merging another model": (lambda i: i.merge(Index(trained("rhalf"))), "model"),
    "merging ready codes": (lambda i: i.merge(index_of(CODES)), "model"),
    "merging an array": (lambda i: i.merge(CODES), "Index"),
}


def test_metrics_must_agree_to_merge_only_where_they_matter():
    with pytest.raises(ValueError, match="metric"):
        Index(trained("autoencoder")).merge(Index(trained("autoencoder"), "cosine"))
    index, other = Index(trained("itq")), Index(trained("itq"), "cosine")
    other.add(ROWS)
    index.merge(other)
    assert len(index) == len(ROWS)


@pytest.mark.parametrize("method", ["itq", "autoencoder"])
@pytest.mark.parametrize("name", REFUSALS)
def test_a_bad_argument_is_named_and_changes_nothing(method, name):
    index, (call, words) = Index(trained(method)), REFUSALS[name]
    index.add(ROWS)
    before = index.to_bytes()
    with pytest.raises((TypeError, ValueError), match=words):
        call(index)
    assert index.to_bytes() == before


def test_an_index_of_ready_codes_points_to_the_calls_for_codes():
    with pytest.raises((TypeError, ValueError), match="add_codes"):
        index_of(CODES).add(ROWS)
    with pytest.raises((TypeError, ValueError), match="search_codes"):
        index_of(CODES).search(ROWS)
