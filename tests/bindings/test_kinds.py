import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support import oracle
from tests.support.models import DTYPES, MAKERS, byte_rows, half_model, linear_model


@given(
    st.sampled_from(list(MAKERS)),
    st.sampled_from(DTYPES),
    st.integers(1, 200),
    st.integers(1, 200),
    st.integers(0, 60),
)
def test_every_kind_matches_its_definition(kernel, kind, dtype, n_features, n_bits, n_rows):
    model, rows = MAKERS[kind](n_features, n_bits, n_rows), byte_rows(dtype, n_rows, n_features)
    oracle.assert_agrees(model._spec, rows, model.encode(rows))


@pytest.mark.parametrize("kind", MAKERS)
def test_truncate_keeps_the_first_bits_of_every_kind(kind):
    model, rows = MAKERS[kind](20, 90), byte_rows("float32", 99, 20)
    np.testing.assert_array_equal(model.truncate(16).encode(rows), model.encode(rows)[:, :2])


def test_rows_on_another_scale_get_a_warning_where_scale_matters():
    rows = byte_rows("uint8", 50, 16)
    unit = rows / np.linalg.norm(rows, axis=1, keepdims=True)
    model = linear_model(16, 8, value_range=(0, 255))
    with pytest.warns(UserWarning, match=r"about 0\.\d.*0 to 255"):
        model.encode(unit)
    with pytest.warns(UserWarning, match=r"-1 to 1\b"):
        linear_model(16, 8, value_range=(-1, 1)).encode(rows)
    for quiet in (rows, rows / 2, 0.0 * rows, rows // 255, rows[:0]):
        model.encode(quiet)
    half_model(16, 8, value_range=(0, 255)).encode(unit)
