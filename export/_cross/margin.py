"""The bits that float rounding may change: the margin of docs/reference/formats.md."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from halfhash.bindings import Bits, HalfBits, KernelBits, LinearBits, Rows, SineBits, Spec

_EPSILON = 2.0**-23


def within_margin(spec: Spec, rows: Rows) -> NDArray[np.bool_]:
    """For each row and bit, whether rounding could change the bit."""
    doubtful = np.zeros((len(rows), spec.n_bits), bool)
    for group in spec.groups:
        doubtful[:, spec.positions(group)] = _doubtful(group, rows)
    return doubtful


def _doubtful(group: Bits, rows: Rows) -> Any:
    on_bytes = isinstance(group, LinearBits) and group.is_integer and rows.itemsize == 1
    if isinstance(group, HalfBits) or on_bytes:
        return False
    x, w, b = (np.asarray(values, np.float64) for values in (rows, group.weights, group.bias))
    d = x.shape[1]
    if isinstance(group, KernelBits):
        m = len(group.anchors)
        y = group.gamma * np.array([((row - group.anchors) ** 2).sum(axis=1) for row in x])
        nearness = np.exp(-y)
        slack = _EPSILON * nearness * (m + 8 + (d + 8) * y) + 2.0**-124
        return abs(nearness @ w.T + b) <= slack @ abs(w).T + (m + 8) * _EPSILON * abs(b)
    sums = np.inner(x, w) + b
    margin = (d + 2) * _EPSILON * (np.inner(abs(x), abs(w)) + abs(b))
    if isinstance(group, SineBits):
        return (abs(sums - sums.round()) <= margin).any(axis=2)
    return abs(sums) <= margin
