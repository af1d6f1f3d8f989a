"""MATLAB's files up to v7, which share the v5 format, through SciPy."""

import warnings
from pathlib import Path
from typing import Any

import numpy as np

from halfhash.data._formats.arrays import Entry
from halfhash.data._formats.errors import translate_errors
from halfhash.data._formats.matlab import values
from halfhash.data._formats.matlab.v5_check import check_structure


def entries(file: Path) -> values.Entries:
    # Imported here because SciPy would slow the start of every command.
    from scipy.io import loadmat

    with (
        translate_errors("a MATLAB file saved with -v6, -v7 or -v7.3", Exception),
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


def _entries(value: Any) -> values.Entries:
    from scipy.sparse import issparse

    if np.iscomplexobj(value):
        return {"": Entry.unreadable("its array is complex. Save real numbers.", value.shape)}
    if issparse(value):
        # SciPy returns a logical sparse matrix as uint8.
        is_logical = value.dtype == np.uint8 and value.data.max(initial=0) <= 1
        parts = (
            value.data.astype(bool) if is_logical else value.data,
            value.indices,
            value.indptr,
            value.shape,
        )
        return {"": Entry(value.shape, lambda: values.sparse(*parts))}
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
