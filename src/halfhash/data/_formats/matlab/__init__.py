"""MATLAB's .mat. Keys run through structs and cells: "set/X" is set.X, and "data/2" is data{2}."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from halfhash.data._formats import hdf5
from halfhash.data._formats.arrays import Rows, choose
from halfhash.data._formats.matlab import v5, v73


@contextmanager
def open_rows(file: Path, key: str | None) -> Iterator[Rows]:
    if not hdf5.is_matlab(file):
        yield choose(file, key, v5.entries(file))
        return
    with hdf5.open_file(file) as root:
        with hdf5.guarded():
            rows = choose(file, key, v73.entries(root))
        yield rows
