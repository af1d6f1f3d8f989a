"""Inputs to projection models, whose bits depend on the values and not only on their order."""

import numpy as np
import pytest

from halfhash import Model
from halfhash.bindings import LinearBits, Spec
from tests.bindings.array_forms import FORMS
from tests.support import oracle
from tests.support.models import MAKERS, byte_rows

ROWS = byte_rows("uint8", 70, 128)
every_kind = pytest.mark.parametrize("kind", MAKERS)


@every_kind
def test_any_layout_or_type_gives_the_codes_of_the_bytes(kernel, kind):
    model = MAKERS[kind](128, 65)
    codes = model.encode(ROWS)
    oracle.assert_agrees(model._spec, ROWS, codes)
    for name, form in FORMS.items():
        np.testing.assert_array_equal(model.encode(form(ROWS)), codes, name)
    np.testing.assert_array_equal(model.encode(ROWS[3].astype(np.float32)), codes[3], strict=True)


@every_kind
@pytest.mark.parametrize("value", [np.nan, np.inf])
def test_no_rows_give_no_codes_and_a_bad_row_is_named(kind, value):
    model, rows = MAKERS[kind](128, 65, 1), ROWS.astype(np.float32)
    assert model.encode(None).shape == model.encode(rows[:0]).shape == (0, 9)
    rows[41, 127] = value
    with pytest.raises(ValueError, match="Row 41 "):
        model.encode(rows)


@pytest.mark.parametrize(
    ("value", "bits", "dtypes"),
    [(0.5, 0b001, "f2 f4 f8"), (-1, 0b010, "i2 i8 f4"), (256, 0b101, "i2 u2 i8 f4 f8")],
)
def test_int8_weights_neither_wrap_nor_cut_a_value(kernel, value, bits, dtypes):
    # The bits are x > 0, x < 0 and x > 255. Beside 200, -1 fits neither kind of byte.
    weights = np.zeros((3, 64), np.int8)
    weights[:, 0] = 1, -1, 1
    model = Model._from_spec(Spec.of(64, LinearBits(weights, np.array([0, 0, -255]))))
    for dtype in dtypes.split():
        rows = np.full((40, 64), 200, dtype)
        rows[:, 0] = 0
        rows[33, 0] = value
        assert model.encode(rows).ravel().tolist() == [0] * 33 + [bits] + [0] * 6
        assert model.encode(rows[33]).tolist() == [bits]


def test_tiny_weights_keep_their_sign_through_the_blob(kernel):
    weights = np.array([[1e-8], [-1e-8], [1e-30], [-1e-30]], np.float32)
    model = Model._from_spec(Spec.of(1, LinearBits(weights, np.zeros(4))))
    loaded = Model.from_bytes(model.to_bytes())
    assert loaded._spec.groups[0].weights.tobytes() == weights.tobytes()
    assert loaded.encode([[1], [-1], [0]]).ravel().tolist() == [0b0101, 0b1010, 0]
