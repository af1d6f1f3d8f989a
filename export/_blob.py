"""The model file as it ships: all that the runtime reads, and nothing about the training."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from halfhash._files import StrPath, write_bytes
from halfhash.bindings import HalfBits, Model, Spec, serialise


def blob_of(spec: Spec) -> NDArray[np.uint8]:
    return np.frombuffer(serialise(replace(spec, training={})), np.uint8)


def is_half_only(spec: Spec) -> bool:
    """Whether a runtime built with HALFHASH_HALF_ONLY can read the blob."""
    return all(isinstance(group, HalfBits) for group in spec.groups)


def write(model: Model, path: StrPath, name: str) -> None:
    write_bytes(path, blob_of(model._spec).tobytes())
