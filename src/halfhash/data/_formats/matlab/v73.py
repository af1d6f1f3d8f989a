"""MATLAB's v7.3: HDF5 with each array transposed, and its class in an attribute."""

from functools import partial
from typing import Any

import numpy as np

from halfhash._extras import require
from halfhash.data._formats.arrays import Entry, Rows
from halfhash.data._formats.errors import check_plausible_size
from halfhash.data._formats.hdf5 import dataset_rows, members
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
        # An empty array stores its shape in place of its values.
        return values.text([]) if kind == "char" else {"": Entry.of(np.empty((0, 0)))}
    if h5py.check_ref_dtype(node.dtype):
        return values.cells(_dereference(node), node.shape[::-1])
    if kind == "char":
        lines = np.atleast_2d(dataset_rows(node)[:].T).astype("<u2")
        return values.text(line.tobytes().decode("utf-16-le") for line in lines)
    return {"": Entry(node.shape[::-1], partial(_transposed, node, kind))}


def _dereference(dataset: Any) -> list[values.Entries]:
    if dataset.external or dataset.is_virtual:
        raise ValueError(f"{dataset.name} keeps its cells in other files, which are never opened.")
    root = dataset.file
    check_plausible_size(dataset.shape, root.id.get_filesize())
    return [_entries(root[reference]) for reference in dataset[()].ravel()]


def _struct(fields: dict[str, Any]) -> values.Entries:
    """In a struct array, a field has no class attribute and holds one reference per struct."""
    if not fields or any("MATLAB_class" in node.attrs for node in fields.values()):
        return values.fields((name, _entries(node)) for name, node in fields.items())
    structs = zip(*map(_dereference, fields.values()), strict=True)
    items = [values.fields(zip(fields, struct, strict=True)) for struct in structs]
    return values.cells(items, (len(items),))


def _transposed(dataset: Any, kind: str) -> Rows:
    stored = dataset_rows(dataset, transposed=True)
    dtype = np.dtype(bool) if kind == "logical" else stored.dtype
    return Rows(stored.shape, dtype, lambda rows: stored[rows].astype(dtype, copy=False))


def _sparse(parts: dict[str, Any], shape: tuple[int, int], kind: str) -> Rows:
    # A matrix of zeros has only "jc".
    data, rows, starts = (
        dataset_rows(parts[name])[:] if name in parts else np.empty(0, int)
        for name in ("data", "ir", "jc")
    )
    return values.sparse(data.astype(bool if kind == "logical" else float), rows, starts, shape)
