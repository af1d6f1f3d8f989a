"""harness_data.c: a model, rows and the host's results, for the timing harness."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from halfhash.bindings import LinearBits, Model, Rows, Spec, match, random_rows
from halfhash.export._blob import blob_of
from halfhash.export._margin import within_margin
from halfhash.export._templates import render

# Each pair is for a board, and for a device with an operating system.
_MAX_ROWS = 32, 256
_MATCHED_CODES = 64, 256
_MAX_PROJECTION_BYTES = 128 << 10, 4 << 20
# An emulator that counts instructions matches only these.
_CHECKED_CODES = 32
_MAX_ROW_BYTES = 1 << 20
# Pages that are never touched cost nothing, so this is far above what padding can take.
_HOSTED_SPARE_BYTES = 64 << 20


def harness_data(model: Model, ram_bytes: int | None = None) -> bytes:
    """The text of harness_data.c, for a board with `ram_bytes` or, if None, an operating system.

    On a board the rows and their codes get a third of the RAM, and the encoder a quarter.
    """
    hosted = ram_bytes is None
    spec = model._spec
    rows = _rows(model, _MAX_ROWS[hosted], _MAX_ROW_BYTES if ram_bytes is None else ram_bytes // 3)
    blobs = {"model": blob_of(spec)}
    if model.n_features * model.n_bits <= _MAX_PROJECTION_BYTES[hosted]:
        blobs["projection"] = blob_of(_int8_projection(model))
    arrays = blobs | {
        "rows": rows,
        "host_codes": model.encode(rows),
        "sure_bits": ~np.packbits(within_margin(spec, rows), axis=1, bitorder="little"),
        **_codes_to_match(model, _MATCHED_CODES[hosted]),
    }
    # Vector kernels keep int8 weights again as floats and as bytes: 5 times the blob.
    hosted_size = 5 * max(map(len, blobs.values())) + _HOSTED_SPARE_BYTES
    memory_size = hosted_size if ram_bytes is None else ram_bytes // 4
    return render("harness/harness_data.c.j2", arrays=arrays, memory_size=memory_size)


def _rows(model: Model, most: int, room: int) -> Rows:
    rows = random_rows(model, most)
    return rows[: max(1, room // (rows[0].nbytes + model.n_bytes))]


def _int8_projection(model: Model) -> Spec:
    shape = model.n_bits, model.n_features
    weights = np.random.default_rng(0).integers(-127, 128, shape, np.int8)
    return Spec.of(model.n_features, LinearBits(weights, -128 * weights.sum(axis=1)))


def _codes_to_match(model: Model, count: int) -> dict[str, NDArray[Any]]:
    """Half of the queries are a nearby database code with a tenth of its bits flipped."""
    rng = np.random.default_rng(0)
    database = rng.random((count, model.n_bits)) < 0.5
    flips = rng.random(database.shape) < np.resize([0.1, 0.5], (count, 1))
    a, b = np.packbits(
        [database[np.arange(count) ^ 5] ^ flips, database], axis=2, bitorder="little"
    )
    pairs = match(a[:_CHECKED_CODES], b[:_CHECKED_CODES])
    partners = np.full(_CHECKED_CODES, -1, np.int32)
    partners[pairs[:, 0]] = pairs[:, 1]
    return {"queries": a, "database": b, "host_matches": partners}
