"""The four kinds of bit, with their parameters and sections (docs/reference/formats.md)."""

import struct
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

Indices = NDArray[np.intp]


def _pack(head: bytes, *fields: tuple[NDArray[Any], str]) -> bytes:
    with np.errstate(over="ignore"):
        arrays = [np.asarray(values).astype(dtype) for values, dtype in fields]
    if not all(np.isfinite(array).all() for array in arrays):
        raise ValueError("A model parameter is not a finite float32. Scale the features down.")
    return head + b"".join(array.tobytes() for array in arrays)


def _unpack(payload: bytes, start: int, *fields: tuple[str, tuple[int, ...]]) -> list[NDArray[Any]]:
    arrays = []
    for dtype, shape in fields:
        arrays.append(np.frombuffer(payload, dtype, int(np.prod(shape)), start).reshape(shape))
        start += arrays[-1].nbytes
    return arrays


@dataclass(frozen=True, eq=False)
class HalfBits:
    """Bit k is `x[pairs[k, 0]] > x[pairs[k, 1]]`."""

    name: ClassVar = "half"
    tag: ClassVar = b"HALF"

    pairs: NDArray[np.integer[Any]]  # (bits, 2)

    def __len__(self) -> int:
        return len(self.pairs)

    def take(self, bits: Indices) -> Self:
        return type(self)(self.pairs[bits])

    def pack(self) -> bytes:
        return _pack(struct.pack("<HH", len(self), 0), (self.pairs, "<u2"))

    @classmethod
    def unpack(cls, payload: bytes, n_features: int) -> Self:
        (count,) = struct.unpack_from("<H", payload)
        return cls(*_unpack(payload, 4, ("<u2", (count, 2))))


@dataclass(frozen=True, eq=False)
class LinearBits:
    """Bit k is `weights[k] @ x + bias[k] > 0`: int8 weights and an int32 bias, or floats."""

    name: ClassVar = "linear"
    tag: ClassVar = b"LINE"

    weights: NDArray[Any]  # (bits, features)
    bias: NDArray[Any]  # (bits,)

    @property
    def is_integer(self) -> bool:
        return bool(self.weights.dtype == np.int8)

    def __len__(self) -> int:
        return len(self.bias)

    def take(self, bits: Indices) -> Self:
        return type(self)(self.weights[bits], self.bias[bits])

    def pack(self) -> bytes:
        bias, weight = ("<i4", "i1") if self.is_integer else ("<f4", "<f4")
        head = struct.pack("<HH", len(self), self.is_integer)
        return _pack(head, (self.bias, bias), (self.weights, weight))

    @classmethod
    def unpack(cls, payload: bytes, n_features: int) -> Self:
        count, is_integer = struct.unpack_from("<HH", payload)
        bias, weight = ("<i4", "i1") if is_integer else ("<f4", "<f4")
        biases, weights = _unpack(payload, 4, (bias, (count,)), (weight, (count, n_features)))
        return cls(weights, biases)


@dataclass(frozen=True, eq=False)
class SineBits:
    """Bit k is `prod(sin(pi * (weights[k] @ x + bias[k]))) > 0`, over the bit's factors."""

    name: ClassVar = "sine"
    tag: ClassVar = b"SINE"

    weights: NDArray[np.floating[Any]]  # (bits, factors, features)
    bias: NDArray[np.floating[Any]]  # (bits, factors)

    def __len__(self) -> int:
        return len(self.bias)

    def take(self, bits: Indices) -> Self:
        return type(self)(self.weights[bits], self.bias[bits])

    def pack(self) -> bytes:
        head = struct.pack("<HH", *self.bias.shape)
        return _pack(head, (self.bias, "<f4"), (self.weights, "<f4"))

    @classmethod
    def unpack(cls, payload: bytes, n_features: int) -> Self:
        shape = struct.unpack_from("<HH", payload)
        bias, weights = _unpack(payload, 4, ("<f4", shape), ("<f4", (*shape, n_features)))
        return cls(weights, bias)


@dataclass(frozen=True, eq=False)
class KernelBits:
    """Bit k is `weights[k] @ exp(-gamma * |x - anchors|^2) + bias[k] > 0`."""

    name: ClassVar = "kernel"
    tag: ClassVar = b"KERN"

    anchors: NDArray[Any]  # (anchors, features)
    gamma: float
    weights: NDArray[np.floating[Any]]  # (bits, anchors)
    bias: NDArray[np.floating[Any]]  # (bits,)

    def __len__(self) -> int:
        return len(self.bias)

    def take(self, bits: Indices) -> Self:
        """The given bits, without the anchors that none of them uses."""
        weights = self.weights[bits]
        used = np.asarray(weights.any(axis=0))
        used[0] |= not used.any()  # The format needs one anchor.
        return type(self)(self.anchors[used], self.gamma, weights[:, used], self.bias[bits])

    def pack(self) -> bytes:
        fields = np.array([self.gamma]), self.bias, self.weights, self.anchors
        return _pack(struct.pack("<HH", *self.weights.shape), *((f, "<f4") for f in fields))

    @classmethod
    def unpack(cls, payload: bytes, n_features: int) -> Self:
        count, n_anchors, gamma = struct.unpack_from("<HHf", payload)
        shapes = (count,), (count, n_anchors), (n_anchors, n_features)
        bias, weights, anchors = _unpack(payload, 8, *(("<f4", shape) for shape in shapes))
        return cls(anchors, gamma, weights, bias)


Bits = HalfBits | LinearBits | SineBits | KernelBits

# A kind's index here is its number in the file.
KINDS: tuple[type[Bits], ...] = (HalfBits, LinearBits, SineBits, KernelBits)
