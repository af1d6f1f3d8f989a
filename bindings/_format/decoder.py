"""An autoencoder's decoder section (docs/reference/formats.md). Only the C runtime reads it."""

import struct

import numpy as np
from numpy.typing import NDArray

_HEAD = struct.Struct("<Ifff")
_VARIANT = 0


def pack_decoder(
    mean: NDArray[np.float64], weights: NDArray[np.int8], radius: float, spread: float, reach: float
) -> bytes:
    """The payload, for `Spec.decoder`. `weights` has a row for each bit."""
    head = _HEAD.pack(_VARIANT, radius, spread, reach)
    return head + mean.astype("<f4").tobytes() + weights.tobytes()
