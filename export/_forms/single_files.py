"""The forms that are one file: the blob, and the C header that encodes with no runtime."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from halfhash._files import StrPath, write_bytes
from halfhash.bindings import Bits, HalfBits, KernelBits, Model, Spec
from halfhash.export._contents import Contents, file_of
from halfhash.export._templates import render

INPUT_TYPES = {"u8": "uint8_t", "i8": "int8_t", "i16": "int16_t", "f32": "float"}
# On AVR an array's size is a signed 16-bit number, and pgm_read reaches only the first 64 KiB of
# flash. Of those, 16 KiB are left for the largest table of pairs, and 1 KiB for the vectors.
_AVR_ARRAY_BYTES = 2**15 - 1
_AVR_TABLE_BYTES = 47 << 10


def write_blob(held: Model | Contents, path: StrPath, name: str) -> None:
    write_bytes(path, file_of(held))


def write_header(model: Model, path: StrPath, name: str) -> None:
    write_bytes(path, header_of(model, name))


def header_of(model: Model, name: str) -> bytes:
    spec = model._spec
    groups = {group.name: group for group in spec.groups}
    half = groups.pop("half", None)
    tables = {kind: _tables(spec, group) for kind, group in groups.items()}
    sizes = [table.nbytes for kind in tables.values() for table in kind.values()]
    return render(
        "header/model.h.j2",
        name=name,
        NAME=name.upper(),
        model=model,
        input_types=INPUT_TYPES,
        half=_half_values(model, half) if isinstance(half, HalfBits) else None,
        groups=groups,
        tables=tables,
        fits_avr=max(sizes, default=0) <= _AVR_ARRAY_BYTES and sum(sizes) <= _AVR_TABLE_BYTES,
    )


def _tables(spec: Spec, group: Bits) -> dict[str, NDArray[Any]]:
    assert not isinstance(group, HalfBits)
    tables: dict[str, NDArray[Any]] = {"weights": group.weights, "bias": group.bias}
    if isinstance(group, KernelBits):
        tables |= {"weights": group.weights.T, "anchors": group.anchors}
    if len(spec.groups) > 1:
        tables["positions"] = spec.positions(group).astype(np.uint16)
    return tables


def _half_values(model: Model, group: HalfBits) -> dict[str, Any]:
    # x[0] > x[0] is never true, so the pair (0, 0) leaves the other bits of the code at zero.
    pairs = np.zeros((8 * model.n_bytes, 2), np.int64)
    pairs[model._spec.positions(group)] = group.pairs
    highest = int(pairs.max())
    return {
        "bytes": pairs.reshape(model.n_bytes, 8, 2).tolist(),
        "digits": len(str(highest)),
        "is_wide": highest > 255,
    }
