"""The scikit-learn transformer from which every method derives."""

import os
import warnings
from abc import ABC, abstractmethod
from dataclasses import replace
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted, validate_data
from threadpoolctl import threadpool_limits

from halfhash._threads import thread_count
from halfhash.bindings import (
    RUNTIME_TYPES,
    Model,
    Rows,
    Spec,
    as_plain,
    as_rows,
    bit_balance,
    check_bits,
    check_features,
    non_finite_error,
)
from halfhash.trainer._docstrings import complete_docstring
from halfhash.trainer._memory import FEWER_ROWS, MemoryEstimate, add_estimates, check_memory
from halfhash.trainer._parameters import Seed, as_seed


class Hasher(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator, ABC):
    """A subclass sets its name in `_method`, stores its parameters, and implements `_learn`.

    Its docstring may leave out `model_` and the parameters that `_docstrings.py` describes.
    """

    _method: str

    def __init__(
        self, n_bits: int = 128, *, random_state: Seed = 0, n_jobs: int | None = None
    ) -> None:
        self.n_bits = n_bits
        self.random_state = random_state
        self.n_jobs = n_jobs

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        if cls.__module__.startswith("halfhash."):  # A user's subclass keeps its own docstring.
            complete_docstring(cls)

    @abstractmethod
    def _learn(self, X: Rows, y: Any, rng: np.random.Generator, threads: int) -> Spec:
        """Learn the bits. `X` is finite and has a type that the runtime takes.

        The result's `training` entries are added to the model's training record.
        """

    def _estimate_memory(self, n_rows: int, n_features: int) -> MemoryEstimate:
        """The peak memory of `_learn`, leaving out arrays of fixed size."""
        return {}

    def fit(self, X: ArrayLike, y: Any = None) -> Self:
        """Learn `model_` from `X`, of shape (rows, features), and the labels `y`, if any.

        If it fails or is interrupted, the estimator stays as it was.
        """
        before = self.__dict__.copy()
        try:
            balance = self._fit(X, y)
        except BaseException:
            # scikit-learn takes any attribute that ends in "_" as the sign of a finished fit.
            self.__dict__ = before
            raise
        _warn_of_stuck_bits(balance)
        return self

    def _fit(self, X: ArrayLike, y: Any) -> NDArray[np.float64]:
        """Set the fitted attributes, and return each bit's fraction of ones."""
        check_bits(self._requested_bits)
        seed, threads = as_seed(self.random_state), thread_count(self.n_jobs)
        X = as_plain(X)
        self._check_memory(X)
        rows = self._rows(X, reset=True)
        check_features(rows.shape[1])
        value_range = _value_range(rows)
        # BLAS's rounding depends on its thread count, so methods run fixed blocks in parallel.
        with threadpool_limits(1, "blas"):
            spec = self._learn(rows, y, np.random.default_rng(seed), threads)
        record = {
            "method": self._method,
            "parameters": self._recorded_parameters() | {"random_state": seed},
            "n_rows": len(rows),
            **spec.training,
        }
        spec = replace(spec, value_range=value_range)
        balance = bit_balance(Model._from_spec(spec), rows, n_jobs=threads)
        record["per_bit"] = {**spec.training.get("per_bit", {}), "balance": _rounded(balance)}
        self.model_ = Model._from_spec(replace(spec, training=record))
        return balance

    def transform(self, X: ArrayLike) -> NDArray[np.uint8]:
        """One 0/1 column for each bit. `model_.encode` gives the same bits packed."""
        check_is_fitted(self, "model_")
        codes = self.model_.encode(self._rows(as_plain(X), reset=False), n_jobs=self.n_jobs)
        return np.unpackbits(codes, axis=1, count=self.model_.n_bits, bitorder="little")

    @property
    def _requested_bits(self) -> int:
        return self.n_bits

    @property
    def _n_features_out(self) -> int:
        return self.model_.n_bits

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = []
        return tags

    def _check_memory(self, X: ArrayLike) -> None:
        """Call this before reading or converting `X`, which may be a very large mapped file."""
        shape: tuple[int, ...] = getattr(X, "shape", ())
        if len(shape) != 2 or not all(shape) or hasattr(X, "toarray"):
            return
        check_features(shape[1])
        try:
            estimate = {advice: int(size) for advice, size in self._estimate_memory(*shape).items()}
        except (TypeError, ValueError, OverflowError):
            return  # A parameter is not a number, and `_learn` will report that.
        if getattr(X, "dtype", np.dtype(object)) not in RUNTIME_TYPES:
            estimate = add_estimates(estimate, {FEWER_ROWS: 4 * shape[0] * shape[1]})
        check_memory(estimate)

    def _rows(self, X: ArrayLike, *, reset: bool) -> Rows:
        _check_shape(X)
        checked = validate_data(self, X, reset=reset, ensure_all_finite=False)
        # scikit-learn silently drops a mask. Passing `X` itself lets `as_rows` refuse it.
        return as_rows(X if np.ma.is_masked(X) else checked)

    def _parameters(self) -> dict[str, Any]:
        return dict(self.get_params(deep=False))

    def _recorded_parameters(self) -> dict[str, object]:
        """The parameters that decide the model, as JSON values."""
        return {
            name: value.item() if isinstance(value, np.generic) else value
            for name, value in self._parameters().items()
            if name != "n_jobs"
        }


def _check_shape(X: ArrayLike) -> None:
    """Catch the common mistakes for which scikit-learn's message is long or prints the array."""
    if isinstance(X, str | os.PathLike):
        raise TypeError("Expected rows of features. To read a file, use halfhash.data.read.")
    shape = (0,) if X is None else getattr(X, "shape", None)
    if shape and not shape[0]:
        raise ValueError("There are no rows of features. At least one is needed.")
    if shape and len(shape) != 2:
        raise ValueError(
            f"The features are {len(shape)}-D, of shape {shape}. "
            "Reshape your data to (rows, features)."
        )


def _value_range(rows: Rows) -> tuple[float, float]:
    low, high = float(rows.min()), float(rows.max())
    if not np.isfinite([low, high]).all():
        raise non_finite_error(int(np.argmin(np.isfinite(rows).all(axis=1))))
    return low, high


def _rounded(balance: NDArray[np.float64]) -> list[float]:
    """Round to four decimals to keep the record small. Only a constant bit gives 0 or 1."""
    kept = np.where(balance % 1 == 0, balance, balance.clip(1e-4, 1 - 1e-4))
    return [round(share, 4) for share in kept.tolist()]


def _warn_of_stuck_bits(balance: NDArray[np.float64]) -> None:
    if stuck := np.count_nonzero(balance % 1 == 0):
        warnings.warn(
            f"{stuck} of the {len(balance)} bits are stuck: they are the same in every training "
            "row. Use fewer bits, or rows that vary more.",
            stacklevel=3,
        )
