import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import scipy.sparse
from hypothesis import given
from hypothesis import strategies as st

from halfhash.bindings import available_kernels
from tests.bindings.array_forms import FORMS
from tests.support import oracle
from tests.support.models import DTYPES, half_model, random_rows

MODEL = half_model(128, 100)
ROWS = random_rows("uint8", 70, 128)
CODES = oracle.encode(MODEL._spec, ROWS)


@given(
    st.sampled_from(DTYPES),
    st.integers(1, 300),
    st.integers(1, 300),
    st.integers(0, 150),
    st.integers(0, 999),
)
def test_every_kernel_matches_the_definition(kernel, dtype, n_features, n_bits, n_rows, seed):
    model, rows = half_model(n_features, n_bits, seed), random_rows(dtype, n_rows, n_features, seed)
    assert model.kernel == kernel
    expected = oracle.encode(model._spec, rows)
    np.testing.assert_array_equal(model.encode(rows), expected, strict=True)
    np.testing.assert_array_equal(model._encode_singly(rows), expected)


@pytest.mark.parametrize("form", FORMS)
def test_any_layout_or_type_gives_the_codes_of_the_clean_array(form):
    np.testing.assert_array_equal(MODEL.encode(FORMS[form](ROWS)), CODES)


def test_one_row_gives_one_code():
    np.testing.assert_array_equal(MODEL.encode(ROWS[3]), CODES[3], strict=True)
    np.testing.assert_array_equal(MODEL.encode(np.asfortranarray(ROWS)[3]), CODES[3])
    np.testing.assert_array_equal(MODEL.encode(np.broadcast_to(ROWS[3], (2, 128))), CODES[[3, 3]])


@pytest.mark.parametrize(("low", "high"), [(-128, 127), (0, 256), (-32768, 32767), (0, 2**24)])
def test_wide_integers_are_not_wrapped(low, high):
    rows = np.random.default_rng(0).choice([low, low + 1, 0, high - 1, high], (9, 128))
    np.testing.assert_array_equal(MODEL.encode(rows), oracle.encode(MODEL._spec, rows))


@pytest.mark.parametrize("nothing", [None, [], np.empty((0, 128)), np.empty((0, 0), np.uint8)])
def test_no_rows_give_no_codes(nothing):
    assert MODEL.encode(nothing).shape == (0, 13)


@pytest.mark.parametrize("value", [np.nan, np.inf, -np.inf, 1e300])
@pytest.mark.parametrize("n_rows", [70, 20_000])
def test_a_value_that_is_not_finite_names_its_row(value, n_rows):
    rows = np.ones((n_rows, 128))
    rows[-2:, 5] = value
    with pytest.raises(ValueError, match=f"Row {n_rows - 2} "):
        MODEL.encode(rows)


@pytest.mark.parametrize(
    ("features", "error", "words"),
    [
        (ROWS[:, :100], ValueError, r"\(70, 100\).*128"),
        (ROWS.T, ValueError, "transpose"),
        (ROWS[None], ValueError, "shape"),
        (3, ValueError, "shape"),
        ([[1, 2], [3]], ValueError, "one length"),
        (ROWS.astype(str), TypeError, "real numbers"),
        (ROWS.astype("datetime64[s]"), TypeError, "real numbers"),
        (ROWS.view([("x", "u1")]), TypeError, "real numbers"),
        (np.array(3, np.uint8), ValueError, "shape"),
        (ROWS.astype(complex), TypeError, "real numbers"),
        (scipy.sparse.csr_array(ROWS), TypeError, "toarray"),
        (np.ma.masked_equal(ROWS, 0), ValueError, "masked"),
    ],
)
def test_bad_features_are_refused(features, error, words):
    with pytest.raises(error, match=words):
        MODEL.encode(features)


def test_out_is_filled_and_returned():
    out = np.full(CODES.shape, 0xFF, np.uint8)
    assert MODEL.encode(ROWS, out=out) is out
    np.testing.assert_array_equal(out, CODES)


@pytest.mark.parametrize(
    "out",
    [
        np.empty((70, 12), np.uint8),
        np.empty((70, 13), np.int8),
        np.empty((13, 70), np.uint8).T,
        np.frombuffer(bytes(70 * 13), np.uint8).reshape(70, 13),
        ROWS.reshape(-1)[: 70 * 13].reshape(70, 13),
        bytearray(70 * 13),
    ],
)
def test_an_unusable_out_is_refused(out):
    with pytest.raises((ValueError, TypeError), match="out "):
        MODEL.encode(ROWS, out=out)


@pytest.mark.parametrize("dtype", DTYPES)
def test_a_usable_array_is_not_copied(dtype):
    wide = np.zeros((20_000, 130), dtype)
    for rows in (wide[:, :128], wide[:, :128].copy()):
        out = np.empty((len(rows), 13), np.uint8)
        tracemalloc.start()
        MODEL.encode(rows, out=out)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert peak < 20_000


def test_threads_give_the_same_codes():
    rows = np.tile(ROWS, (2_000, 1))
    with ThreadPoolExecutor(4) as pool:
        for codes in pool.map(lambda n_jobs: MODEL.encode(rows, n_jobs=n_jobs), [1, 3, -1, None]):
            np.testing.assert_array_equal(codes, np.tile(CODES, (2_000, 1)))


def test_pinning_a_kernel_that_cannot_run_is_an_error(monkeypatch):
    lacking = "avx2" if "neon" in available_kernels() else "neon"
    for name in (lacking, "avx9"):
        monkeypatch.setenv("HALFHASH_KERNEL", name)
        with pytest.raises(ValueError, match=f"HALFHASH_KERNEL is '{name}'.*scalar"):
            half_model(8, 8)


def test_one_row_is_checked_too():
    with pytest.raises(ValueError, match="Row 0 "):
        MODEL.encode(np.full(128, np.nan, np.float32))


@pytest.mark.parametrize("dtype", DTYPES)
def test_single_rows_keep_their_shape_and_their_own_codes(dtype):
    rows = random_rows(dtype, 5, 128, 0)
    expected = oracle.encode(MODEL._spec, rows)
    for row in (lambda i: rows[i], lambda i: rows[i, ::-1].copy()[::-1], lambda i: rows[i : i + 1]):
        codes = [MODEL.encode(row(i)) for i in range(5)]
        assert codes[0].shape == (*row(0).shape[:-1], 13)
        np.testing.assert_array_equal(np.vstack(codes), expected, strict=True)


def test_threads_that_encode_single_rows_get_their_own_codes():
    def one_by_one(first):
        return [MODEL.encode(row) for row in np.tile(ROWS[first::7], (100, 1))]

    with ThreadPoolExecutor(7) as pool:
        for first, codes in enumerate(pool.map(one_by_one, range(7))):
            np.testing.assert_array_equal(codes, np.tile(CODES[first::7], (100, 1)))
