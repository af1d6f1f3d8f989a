"""MATLAB's .mat. A key is a path: "set/X" is set.X, and "data/2" is data{2}."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from halfhash.data._formats import hdf5
from halfhash.data._formats.arrays import Rows, open_entry
from halfhash.data._formats.matlab import v5, v73


@contextmanager
def open_rows(file: Path, key: str | None) -> Iterator[Rows]:
    if not hdf5.is_matlab(file):
        yield open_entry(file, key, v5.entries(file))
        return
    with hdf5.open_file(file) as root:
        with hdf5.translate_h5py_errors():
            rows = open_entry(file, key, v73.entries(root))
        yield rows
