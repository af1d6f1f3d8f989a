"""Select an array in a file by its key, and load its rows on demand."""

import math
import os
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import accumulate
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from halfhash._files import StrPath
from halfhash.data._formats.errors import check_plausible_size, format_shape

_MAX_LISTED = 40
# What ann-benchmarks and FLANN call their features.
_COMMON_KEYS = ("train", "dataset")


@dataclass(frozen=True)
class Rows:
    """A lazy array, which loads a slice of rows through `fetch`."""

    shape: tuple[int, ...]
    dtype: np.dtype[Any]
    fetch: Callable[[slice], NDArray[Any]]

    @classmethod
    def of(cls, array: NDArray[Any]) -> Self:
        return cls(array.shape, array.dtype, lambda rows: array[rows] if array.ndim else array)

    @classmethod
    def joined(cls, parts: Sequence["Rows"]) -> Self:
        """Matrices of one width, one after another. A slice must have a step of one."""
        starts = [0, *accumulate(map(len, parts))]
        dtype = np.result_type(*{part.dtype for part in parts})

        def fetch(rows: slice) -> NDArray[Any]:
            start, stop, _ = rows.indices(starts[-1])
            block = np.empty((max(stop - start, 0), *parts[0].shape[1:]), dtype)
            for i in range(bisect_right(starts, start) - 1, bisect_left(starts, stop)):
                low, high = max(start, starts[i]), min(stop, starts[i + 1])
                block[low - start : high - start] = parts[i][low - starts[i] : high - starts[i]]
            return block

        return cls((starts[-1], *parts[0].shape[1:]), dtype, fetch)

    def in_bands(self, height: int) -> "Rows":
        """Fetch `height` rows at a time and keep the latest, for a file that stores them so."""
        held: dict[int, NDArray[Any]] = {}

        def fetch(start: int, rows: slice) -> NDArray[Any]:
            if start not in held:
                held.clear()
                held[start] = self[start : start + height]
            return held[start][rows]

        bands = Rows.joined(
            [
                Rows((min(height, len(self) - at), *self.shape[1:]), self.dtype, partial(fetch, at))
                for at in range(0, len(self), height)
            ]
        )
        return replace(self, fetch=lambda rows: (self if rows == slice(None) else bands)[rows])

    def __len__(self) -> int:
        return self.shape[0] if self.shape else 1

    def __getitem__(self, rows: slice) -> NDArray[Any]:
        return self.fetch(rows)


@dataclass(frozen=True)
class Entry:
    """An array in a container. Only the chosen one is opened, so the others may be invalid."""

    shape: tuple[int, ...]
    open: Callable[[], Rows]

    @classmethod
    def of(cls, array: NDArray[Any]) -> Self:
        return cls(array.shape, lambda: Rows.of(array))

    @classmethod
    def unreadable(cls, reason: str, shape: tuple[int, ...] = ()) -> Self:
        def refuse() -> Rows:
            raise ValueError(reason)

        return cls(shape, refuse)


def open_entry(file: Path, key: str | None, entries: Mapping[str, Entry]) -> Rows:
    """Open the entry that `key` names, after checking its shape against the file's size."""
    entry = entries[choose_key(file, key, {name: each.shape for name, each in entries.items()})]
    check_plausible_size(entry.shape, file.stat().st_size)
    return entry.open()


def split_key(source: StrPath) -> tuple[Path, str | None]:
    """Split "FILE:KEY". Either part may hold colons, so the longest existing path is FILE."""
    text = name = os.fspath(source)
    while name:
        if Path(name).exists():
            return Path(name), text[len(name) + 1 :] or None
        name = name.rpartition(":")[0]
    return Path(text), None


def choose_key(file: Path, key: str | None, shapes: Mapping[str, tuple[int, ...]]) -> str:
    """Return the name of the array to read, given each array's shape.

    The key may be None if there is one array, not counting scalars and empty arrays.
    """
    if not shapes:
        raise ValueError("it holds no arrays.")
    plausible = [name for name, shape in shapes.items() if math.prod(shape) > 1] or list(shapes)
    if key is None and len(plausible) == 1:
        return plausible[0]
    if key is not None and key in shapes:
        return key
    found = "it holds several arrays" if key is None else f"it has no array named {key!r}"
    listed = list(shapes)[:_MAX_LISTED]
    width = max(map(len, listed))
    listing = "".join(f"\n  {name:{width}}  {format_shape(shapes[name])}" for name in listed)
    if len(shapes) > len(listed):
        listing += f"\n  and {len(shapes) - len(listed):,} more"
    example = next((name for name in _COMMON_KEYS if name in shapes), plausible[0])
    raise ValueError(f"{found}. Name one of these, as in {file}:{example}{listing}")


def check_no_key(key: str | None) -> None:
    """Reject a key, for a format that holds a single unnamed array."""
    if key is not None:
        raise ValueError(f"it holds one array, with no name. Leave out the key {key!r}.")
