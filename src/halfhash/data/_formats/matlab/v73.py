"""MATLAB's v7.3: HDF5 with each array transposed, and its class in an attribute."""

from functools import partial
from typing import Any

import numpy as np

from halfhash._extras import require
from halfhash.data._formats.arrays import Entry, Rows
from halfhash.data._formats.errors import check_claim
from halfhash.data._formats.hdf5 import guarded, members, rows_of
from halfhash.data._formats.matlab import values


def entries(root: Any) -> values.Entries:
    named = members(root).items()
    return values.variables((name, _entries(node)) for name, node in named if name[0] != "#")


def _entries(node: Any) -> values.Entries:
    h5py = require("h5py")
    kind = np.asarray(node.attrs.get("MATLAB_class", b""), "S").item().decode()
    if "MATLAB_object_decode" in node.attrs:
        return values.unsupported(kind)
    if "MATLAB_sparse" in node.attrs:
        shape = int(node.attrs["MATLAB_sparse"]), len(members(node)["jc"]) - 1
        return {"": Entry(shape, partial(_sparse, members(node), shape, kind))}
    if isinstance(node, h5py.Group):
        return _struct(members(node))
    if node.attrs.get("MATLAB_empty"):
        # Its values are its shape.
        return values.text([]) if kind == "char" else {"": Entry.of(np.empty((0, 0)))}
    if h5py.check_ref_dtype(node.dtype):
        return values.cells(_referred(node), node.shape[::-1])
    if kind == "char":
        lines = np.atleast_2d(rows_of(node)[:].T).astype("<u2")
        return values.text(line.tobytes().decode("utf-16-le") for line in lines)
    return {"": Entry(node.shape[::-1], partial(_transposed, node, kind))}


def _referred(dataset: Any) -> list[values.Entries]:
    if dataset.external or dataset.is_virtual:
        raise ValueError(f"{dataset.name} keeps its cells in other files, which are never opened.")
    root = dataset.file
    check_claim(dataset.shape, root.id.get_filesize())
    return [_entries(root[reference]) for reference in dataset[()].ravel()]


def _struct(fields: dict[str, Any]) -> values.Entries:
    """In an array of structs, each field has no class, and refers to one value a struct."""
    if not fields or any("MATLAB_class" in node.attrs for node in fields.values()):
        return values.fields((name, _entries(node)) for name, node in fields.items())
    structs = zip(*map(_referred, fields.values()), strict=True)
    items = [values.fields(zip(fields, struct, strict=True)) for struct in structs]
    return values.cells(items, (len(items),))


def _transposed(dataset: Any, kind: str) -> Rows:
    stored = rows_of(dataset)
    dtype = np.dtype(bool) if kind == "logical" else stored.dtype

    def fetch(rows: slice) -> Any:
        with guarded():
            return dataset[..., rows].T.astype(dtype, copy=False)

    return Rows(stored.shape[::-1], dtype, fetch)


def _sparse(parts: dict[str, Any], shape: tuple[int, int], kind: str) -> Rows:
    # A matrix of zeros has only "jc".
    data, rows, starts = (
        rows_of(parts[name])[:] if name in parts else np.empty(0, int)
        for name in ("data", "ir", "jc")
    )
    return values.sparse(data.astype(bool if kind == "logical" else float), rows, starts, shape)
