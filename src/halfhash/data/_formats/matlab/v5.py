"""MATLAB's files up to v7, which share the v5 format, and those of v4, through SciPy."""

import warnings
from pathlib import Path
from typing import Any

import numpy as np

from halfhash.data._formats.arrays import Entry, Rows
from halfhash.data._formats.errors import translate_errors
from halfhash.data._formats.matlab import values
from halfhash.data._formats.matlab.v5_check import check_structure


def entries(file: Path) -> values.Entries:
    # Imported here because SciPy would slow the start of every command.
    from scipy.io import loadmat

    with file.open("rb") as stream:
        # Both binary formats have a zero in their first 128 bytes.
        if b"\0" not in (start := stream.read(128)) and not start.startswith(b"MATLAB"):
            raise ValueError(
                "it is not a binary MATLAB file. If it is text, as from save -ascii, rename it "
                "to .txt. In Octave, save it with -v7."
            )
    with (
        translate_errors("a MATLAB file", Exception),
        warnings.catch_warnings(),
    ):
        # SciPy only warns of a variable that it cannot read, and raises errors of any type.
        warnings.simplefilter("error")
        warnings.simplefilter("ignore", DeprecationWarning)
        has_complex = check_structure(file)
        with file.open("rb") as stream:
            # mat_dtype undoes MATLAB's packing of whole numbers, but drops imaginary parts.
            loaded = loadmat(stream, mat_dtype=not has_complex)
    return values.variables(
        (name, _entries(value)) for name, value in loaded.items() if not name.startswith("__")
    )


def _dense(sparse: Any) -> Rows:
    # SciPy returns a matrix of v4 as COO, and a logical one as uint8.
    sparse = sparse.tocsc()
    is_logical = sparse.dtype == np.uint8 and sparse.data.max(initial=0) <= 1
    data = sparse.data.astype(bool) if is_logical else sparse.data
    return values.sparse(data, sparse.indices, sparse.indptr, sparse.shape)


def _entries(value: Any) -> values.Entries:
    from scipy.sparse import issparse

    if np.iscomplexobj(value):
        return {"": Entry.unreadable("its array is complex. Save real numbers.", value.shape)}
    if issparse(value):
        return {"": Entry(value.shape, lambda: _dense(value))}
    if type(value) is not np.ndarray:
        return {} if value is None else values.unsupported("object")
    if value.dtype.names:
        structs = [
            values.fields((name, _entries(struct[name])) for name in value.dtype.names)
            for struct in value.ravel("F")
        ]
        return structs[0] if len(structs) == 1 else values.cells(structs, value.shape)
    if value.dtype.hasobject:
        return values.cells([_entries(cell) for cell in value.ravel("F")], value.shape)
    if value.dtype.kind == "U":
        return values.text(value.ravel("F"))
    return {"": Entry.of(value)}
