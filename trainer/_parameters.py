"""Checks of an estimator's parameters, its random seed, and seeded sampling of rows."""

from numbers import Integral, Real
from typing import get_args

import numpy as np

from halfhash.bindings import Indices

Seed = int | np.random.RandomState | np.random.Generator | None


def check_count(name: str, value: object, minimum: int = 1) -> None:
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < minimum:
        raise ValueError(f"{name} is {value!r}. Give a whole number of {minimum:,} or more.")


def check_fraction(name: str, value: object) -> None:
    if isinstance(value, bool) or not isinstance(value, Real) or not 0 <= float(value) <= 1:
        raise ValueError(f"{name} is {value!r}. Give a number from 0 to 1.")


def check_choice(name: str, value: object, literal: object) -> None:
    """`literal` is the parameter's `Literal` type."""
    *others, last = choices = get_args(literal)
    if not isinstance(value, str) or value not in choices:
        raise ValueError(f"{name} is {value!r}. Give {', '.join(map(repr, others))} or {last!r}.")


def as_seed(random_state: Seed) -> int:
    """An integer seed, which the model records so that the training can be repeated."""
    if random_state is None or isinstance(
        random_state, np.random.RandomState | np.random.Generator
    ):
        source = np.random.default_rng() if random_state is None else random_state
        return int.from_bytes(source.bytes(4), "little")
    check_count("random_state", random_state, minimum=0)
    return int(random_state)


def sample_rows(n_rows: int, max_rows: int, rng: np.random.Generator) -> Indices:
    """Up to `max_rows` distinct row indices, in increasing order."""
    if n_rows <= max_rows:
        return np.arange(n_rows)
    return np.sort(rng.choice(n_rows, max_rows, replace=False))
