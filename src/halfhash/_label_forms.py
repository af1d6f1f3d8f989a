"""Validate class labels and tag matrices, in the same way for training and for scoring."""

import re
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

_PADDED_NUMBER = re.compile(r"^(?:\+|(-))?0*([0-9]+)(?:[.,]0*)?$")


def as_label_array(y: Any, n_rows: int) -> Any:
    """Convert `y` to a 1-D array of class labels, or to a tag matrix of two or more columns."""
    if np.ma.is_masked(y):
        y = np.where(y.mask, np.array(None), y.data)
    if not sparse.issparse(y):
        # NumPy would turn a NaN in a list of strings into the class "nan".
        y = np.asarray(y, dtype=object if isinstance(y, list | tuple) else None)
    if y.ndim not in (1, 2):
        raise ValueError(
            f"The labels have shape {y.shape}. Give one label a row, or a 0/1 matrix of tags."
        )
    if y.shape[0] != n_rows:
        raise ValueError(
            f"There are {n_rows:,} rows of features and {y.shape[0]:,} of labels. "
            "Give each row one, with -1 for an unlabelled row."
        )
    if y.ndim == 1 or y.shape[1] == 1:
        return (y.toarray() if sparse.issparse(y) else y).ravel()
    return y


def class_entries(y: NDArray[Any]) -> tuple[NDArray[np.intp], NDArray[Any]]:
    """Return the labelled rows and their classes. Text classes are numbered in sorted order.

    NaN, "" and -1 mark an unlabelled row, but -1 is a class if the only other label is 1.
    """
    if y.dtype.kind in "OSTU":
        texts = _as_texts(y.tolist())
        # An array of text would pad every label to the longest.
        numbers = {text: n for n, text in enumerate(sorted({*texts, "", "-1", "1"}))}
        y = np.array([numbers[text] for text in texts], np.intp)
        known, minus, plus = y != numbers[""], y == numbers["-1"], y == numbers["1"]
    elif y.dtype.kind in "biuf":
        known, minus, plus = ~np.isnan(y), y == -1, y == 1
        if y.dtype.kind == "f" and (wrong := known & (np.isinf(y) | (y != np.floor(y)))).any():
            raise _fractional_error(y[wrong][0])
    else:
        raise TypeError(f"Labels must be integers or strings, and these are {y.dtype}.")
    is_plus_minus_one = plus.any() and (minus | plus)[known].all()
    rows = np.flatnonzero(known if is_plus_minus_one else known & ~minus)
    return rows, y[rows]


def _as_texts(labels: list[object]) -> list[str]:
    """Beside numbers, "01" and "1.0" are 1: a file of such labels alone is read as numbers."""
    texts = list(map(_as_text, labels))
    if not any(text and isinstance(label, Real) for label, text in zip(labels, texts, strict=True)):
        return texts
    return [_PADDED_NUMBER.sub(r"\1\2", text) for text in texts]


def _as_text(label: object) -> str:
    """Convert a label of any Python type to text. A missing label becomes ""."""
    if isinstance(label, str):
        return label
    if isinstance(label, bytes):
        return label.decode("latin-1")
    # pandas marks a missing value with NA. Testing the type's name avoids importing pandas.
    if label is None or type(label).__name__ == "NAType":
        return ""
    if not isinstance(label, Real | np.bool_):
        raise TypeError(
            f"Labels must be integers or strings, and one is a {type(label).__name__}. "
            "For several tags a row, give a 0/1 matrix with a column for each tag."
        )
    number = float(label)
    if np.isnan(number):
        return ""
    if not number.is_integer():
        raise _fractional_error(number)
    return str(int(label))  # type: ignore[arg-type]


def _fractional_error(label: float) -> ValueError:
    return ValueError(
        f"The label {label} is not a whole number. Labels name classes: "
        "put a continuous value into bins first."
    )


def tag_entries(y: Any) -> tuple[NDArray[np.intp], NDArray[Any]]:
    """Return the row and column indices of the ones in a tag matrix."""
    if not sparse.issparse(y):
        try:
            # SciPy takes neither objects, float16 nor a foreign byte order.
            y = y.astype(y.dtype.name if y.dtype.kind in "biu" else np.float64, copy=False)
        except (TypeError, ValueError):
            raise ValueError(
                f"The labels have {y.shape[1]} columns, not all numbers. "
                "Give one column of classes, or a 0/1 matrix of tags."
            ) from None
    tags = sparse.csr_array(y, copy=True)
    tags.sum_duplicates()
    wrong = ~(np.isin(tags.data, (-1, 0, 1)) | np.isnan(tags.data))
    if wrong.any():
        raise ValueError(
            f"The labels have {y.shape[1]} columns and hold {tags.data[wrong][0]}. "
            "Give one column of classes, or a 0/1 matrix of tags."
        )
    entries = tags.tocoo()
    present = entries.data == 1
    return entries.row[present], entries.col[present]
