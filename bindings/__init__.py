"""The C runtime in Python: the model, its file format, and code search.

This is the front door for halfhash's other packages. Users import from `halfhash` itself.
"""

from halfhash.bindings._diagnostics import bit_balance, random_rows
from halfhash.bindings._format.file import serialise
from halfhash.bindings._format.kinds import (
    Bits,
    HalfBits,
    Indices,
    KernelBits,
    LinearBits,
    SineBits,
)
from halfhash.bindings._format.limits import MAX_BITS, check_bits, check_features, check_model_size
from halfhash.bindings._format.spec import Spec
from halfhash.bindings._model import Model, check_model, load
from halfhash.bindings._native.encoder import RUNTIME_TYPES, Rows
from halfhash.bindings._native.kernels import CPU_FEATURES, available_kernels
from halfhash.bindings._rows import as_rows, non_finite_error
from halfhash.bindings._search import knn, match, within

__all__ = [
    "CPU_FEATURES",
    "MAX_BITS",
    "RUNTIME_TYPES",
    "Bits",
    "HalfBits",
    "Indices",
    "KernelBits",
    "LinearBits",
    "Model",
    "Rows",
    "SineBits",
    "Spec",
    "as_rows",
    "available_kernels",
    "bit_balance",
    "check_bits",
    "check_features",
    "check_model",
    "check_model_size",
    "knn",
    "load",
    "match",
    "non_finite_error",
    "random_rows",
    "serialise",
    "within",
]
