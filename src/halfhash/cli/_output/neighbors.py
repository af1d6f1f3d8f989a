"""The results of a search, as a table or a file."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from halfhash._files import StrPath, check_output, replacing

Array = NDArray[Any]


@dataclass(frozen=True)
class Neighbors:
    """Each query's results in turn, nearest first. `ids` is -1 where there are too few."""

    queries: Array
    ids: Array
    distances: Array

    @classmethod
    def joined(cls, parts: Iterable[Self]) -> Self:
        fields = zip(*((part.queries, part.ids, part.distances) for part in parts), strict=True)
        return cls(*map(np.concatenate, fields))

    def columns(self) -> dict[str, Array]:
        found = self.ids != -1
        queries = np.broadcast_to(self.queries, self.ids.shape)
        return {"query": queries[found], "id": self.ids[found], "distance": self.distances[found]}

    def save(self, path: Path) -> None:
        """Write `columns` as .csv or .npz, or `ids` alone as .npy."""
        columns: dict[str, Any] = self.columns()
        with replacing(path) as file:
            match path.suffix.lower():
                case ".npy":
                    np.save(file, self.ids)
                case ".npz":
                    np.savez(file, **columns)
                case _:
                    # Records, since a matrix of floats would round large ids.
                    table = np.rec.fromarrays(list(columns.values()))
                    np.savetxt(file, table, "%d,%d,%.9g", header=",".join(columns), comments="")


def check_neighbors_output(path: Path, inputs: Iterable[StrPath]) -> None:
    check_output(path, inputs)
    # A name with no extension, such as /dev/stdout, gets CSV.
    if path.suffix.lower() not in (".csv", ".npz", ".npy", ""):
        raise ValueError(f"Cannot write {path}: results are written as .csv, .npz or .npy.")
