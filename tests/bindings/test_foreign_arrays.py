"""Rows and codes as other libraries hold them."""

import sqlite3
from contextlib import closing

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from ml_dtypes import bfloat16

import halfhash

# Quarters below 32 are exact in bfloat16.
X = (np.random.default_rng(0).integers(-120, 120, (60, 12)) / 4).astype(np.float32)
CODES = np.random.default_rng(0).integers(0, 256, (30, 8), np.uint8)
CODES[::3, -2:] = 0


class Tensor:
    """Refuses what PyTorch's tensor refuses."""

    def __init__(self, array, requires_grad=True, device="cuda"):
        self._array, self.requires_grad, self.device = array, requires_grad, device
        self.shape, self.ndim, self.dtype = array.shape, array.ndim, f"torch.{array.dtype}"

    def detach(self):
        return Tensor(self._array, False, self.device)

    def cpu(self):
        return Tensor(self._array, self.requires_grad, "cpu")

    def float(self):
        return Tensor(self._array.astype(np.float32), self.requires_grad, self.device)

    def is_floating_point(self):
        return "float" in self.dtype

    def element_size(self):
        return self._array.itemsize

    def numpy(self):
        if self.requires_grad:
            raise RuntimeError("The tensor needs gradients.")
        if self.device != "cpu" or self._array.dtype == bfloat16:
            raise TypeError("NumPy lacks the tensor's device or type.")
        return self._array

    def __array__(self, dtype=None, copy=None):
        return self.numpy()


ROW_FORMS = {
    "series of arrays": pd.Series(list(X), range(100, 160)),
    "series of lists": pd.Series(X.tolist()),
    "series of arrow lists": pd.Series(X.tolist(), dtype=pd.ArrowDtype(pa.list_(pa.float32()))),
    "arrow lists": pa.array(X.tolist()),
    "sliced arrow lists": pa.FixedSizeListArray.from_arrays(np.vstack([X, X]).ravel(), 12)[60:],
    "chunked arrow lists": pa.chunked_array([X[:7].tolist(), X[7:].tolist()]),
    "bfloat16": X.astype(bfloat16),
    "list of bfloat16": list(X.astype(bfloat16)),
    "tensor": Tensor(X),
    "bfloat16 tensor": Tensor(X.astype(bfloat16)),
    "list of tensors": [Tensor(row) for row in X],
}


def from_sqlite(codes):
    with closing(sqlite3.connect(":memory:")) as database:
        return [database.execute("SELECT ?", [code.tobytes()]).fetchone() for code in codes]


CODE_FORMS = {
    "int8": (CODES.astype(int) - 128).astype(np.int8),
    "list of int8": list((CODES.astype(int) - 128).astype(np.int8)),
    "sqlite rows": from_sqlite(CODES),
    "list of bytes": [code.tobytes() for code in CODES],
    "list of memoryviews": [memoryview(code.tobytes()) for code in CODES],
    "series of bytes": pd.Series([code.tobytes() for code in CODES]),
    "arrow binary": pa.array([code.tobytes() for code in CODES], pa.binary(8)),
    "numpy strings": np.array([code.tobytes() for code in CODES]),
    "series of arrays": pd.Series(list(CODES)),
    "tensor": Tensor(CODES, requires_grad=False),
}


@pytest.fixture(scope="module")
def model():
    return halfhash.train(X, method="lsh", n_bits=32)


@pytest.mark.parametrize("form", ROW_FORMS)
def test_rows_give_the_results_of_the_plain_array(model, form, tmp_path):
    rows = ROW_FORMS[form]
    np.testing.assert_array_equal(model.encode(rows), model.encode(X))
    estimator = halfhash.trainer.LSH(n_bits=32, random_state=0)
    np.testing.assert_array_equal(estimator.fit_transform(rows), estimator.fit_transform(X))
    assert halfhash.train(rows, method="lsh", n_bits=32).fingerprint == model.fingerprint
    halfhash.data.write_codes(model, rows, tmp_path / "codes.npy")
    np.testing.assert_array_equal(np.load(tmp_path / "codes.npy"), model.encode(X))
    index, plain = halfhash.Index(model), halfhash.Index(model)
    index.add(rows)
    plain.add(X)
    np.testing.assert_array_equal(index.search(rows, 3), plain.search(X, 3))


@pytest.mark.parametrize("column", [pd.Series, pa.array])
@pytest.mark.parametrize("odd", [None, [1.0]])
def test_a_missing_or_short_row_is_named(model, column, odd):
    with pytest.raises(ValueError, match="Row 2 "):
        model.encode(column([*X[:2].tolist(), odd]))


@pytest.mark.parametrize("form", CODE_FORMS)
def test_codes_give_the_results_of_plain_bytes(form):
    codes = CODE_FORMS[form]
    distances = np.bitwise_count(CODES[:, None] ^ CODES).sum(axis=2)
    np.testing.assert_array_equal(halfhash.knn(codes, CODES, 30)[0], np.sort(distances))
    assert len(halfhash.within(CODES, codes, 28)[1]) == (distances <= 28).sum()
    assert halfhash.match(codes, CODES).tolist() == [[i, i] for i in range(30)]
    index = halfhash.Index(n_bytes=8)
    index.add_codes(codes)
    for queries in (codes, CODES):
        np.testing.assert_array_equal(index.search_codes(queries, 30)[0], np.sort(distances))


def test_one_byte_string_is_one_code():
    assert halfhash.knn(CODES[3].tobytes(), CODES, 1)[1].tolist() == [[3]]


@pytest.mark.parametrize("odd", [None, b"1234567"])
def test_a_missing_or_short_code_is_named(odd):
    with pytest.raises(ValueError, match="Code 1 "):
        halfhash.knn([b"12345678", odd], CODES)


def test_only_bits_are_to_be_packed():
    with pytest.raises(TypeError, match="packbits"):
        halfhash.knn(CODES > 127, CODES)
    with pytest.raises(TypeError, match="astype"):
        halfhash.knn(CODES.astype(int), CODES)
