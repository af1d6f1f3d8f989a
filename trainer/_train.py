"""Train any method by its name."""

from collections.abc import Callable, Collection
from dataclasses import replace
from difflib import get_close_matches
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from halfhash.bindings import PIXELS, Model, as_plain, check_bits
from halfhash.trainer._base import Hasher
from halfhash.trainer._parameters import Seed
from halfhash.trainer._registry import DEFAULT_METHOD, METHODS

_PIXEL_FEATURES = 128


def train(
    X: ArrayLike,
    y: Any = None,
    method: str = DEFAULT_METHOD,
    n_bits: int = 128,
    random_state: Seed = 0,
    *,
    extractor: str | Callable[..., Any] | None = None,
    n_jobs: int | None = None,
    **params: Any,
) -> Model:
    """Learn a model that turns rows like those of `X` into codes of `n_bits` bits.

    Parameters
    ----------
    X : array of shape (rows, features)
    y : array of shape (rows,) or (rows, tags), or None
        Class labels (integers or strings), or a dense or sparse 0/1 matrix of tags. NaN, None and
        -1 mark an unlabelled row, except that labels of just -1 and 1 are two classes. Without
        `y`, a supervised method takes k-means clusters as classes.
    method : str
        See docs/reference/methods.md.
    n_bits : int
        Number of bits in the code, from 1 to 4,096.
    random_state : int, RandomState, Generator or None
        The same seed and data give the same model. None draws a new seed.
    extractor : "pixels", "sift", a function or None
        What made the rows, as `tracks_from_photos` takes it. With "pixels", the rows are those of
        `halfhash.extract`, and the model records that, so that `extract` accepts it. The others
        change nothing.
    n_jobs : int or None
        Number of threads. None uses every core. The model does not depend on it.
    **params
        Parameters of the method's estimator, such as `n_clusters`.
    """
    return fit_model(configure(method, n_bits, random_state, n_jobs, params), X, y, extractor)


def fit_model(
    estimator: Hasher, X: ArrayLike, y: Any, extractor: str | Callable[..., Any] | None
) -> Model:
    """Fit the estimator, and record in its model whether the rows are the pixel front end's."""
    if extractor is None or callable(extractor) or extractor == "sift":
        return estimator.fit(X, y).model_
    if extractor != PIXELS:
        raise ValueError(f"extractor is {extractor!r}. Give 'sift', 'pixels', a function or None.")
    _check_pixel_rows(np.asarray(as_plain(X)))
    return Model._from_spec(replace(estimator.fit(X, y).model_._spec, front_end=PIXELS))


def _check_pixel_rows(rows: NDArray[Any]) -> None:
    if rows.shape[1:] != (_PIXEL_FEATURES,):
        found = f"have shape {rows.shape}"
    # A text file keeps the values of bytes, and not their type.
    elif rows.dtype != np.uint8 and not np.isin(rows, np.arange(256)).all():
        found = "are not all whole numbers from 0 to 255"
    else:
        return
    raise ValueError(
        f"The rows {found}, and the pixel front end's are {_PIXEL_FEATURES} bytes each. "
        "Give the `rows` that halfhash.extract found, unchanged."
    )


def configure(
    method: str, n_bits: int, random_state: Seed, n_jobs: int | None, params: dict[str, Any]
) -> Hasher:
    """Make the method's estimator, so that names can be checked before slow data is read."""
    check_bits(n_bits)
    if not isinstance(method, str) or method not in METHODS:
        raise ValueError(f"There is no method {method!r}. {_suggest(str(method), METHODS)}")
    estimator = METHODS[method]()
    # A wrapped method's parameters go by their own names, unless the wrapper has the same name.
    known = {path.rpartition("__")[2]: path for path in estimator.get_params()}
    known |= {name: name for name in estimator.get_params(deep=False)}
    known.pop("estimator", None)
    for name in params:
        if name not in known:
            raise ValueError(f"{method} has no parameter {name!r}. {_suggest(name, known)}")
    estimator.set_params(n_bits=n_bits, random_state=random_state, n_jobs=n_jobs)
    estimator.set_params(**{known[name]: value for name, value in params.items()})
    return estimator


def _suggest(word: str, known: Collection[str]) -> str:
    guess = "".join(
        f"Did you mean {name!r}? " for name in get_close_matches(word.lower(), known, 1)
    )
    return f"{guess}Choose from: {', '.join(known)}."
