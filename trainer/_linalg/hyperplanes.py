"""Convert directions through the mean of the rows to the linear bits that a model stores."""

from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from halfhash.bindings import LinearBits, check_weights_size
from halfhash.trainer._linalg.centred import CentredRows, Floats
from halfhash.trainer._parameters import check_choice

Weights = Literal["auto", "int8", "float32"]

# An integer bias moves a threshold by less than 1, or 1/16 of this standard deviation.
_MIN_INT8_SPREAD = 16


class Hyperplanes:
    """Makes int8 or float32 linear bits. Create it before training: it checks the model's size."""

    def __init__(self, rows: CentredRows, weights: Weights, n_bits: int) -> None:
        check_choice("weights", weights, Weights)
        self._rows = rows
        self.is_integer = _holds_bytes(rows) if weights == "auto" else weights == "int8"
        check_weights_size(
            int(n_bits) * (rows.n_features * (1 if self.is_integer else 4) + 4), n_bits
        )

    def bits(self, directions: Floats) -> LinearBits:
        """Bit k is `directions[k] @ (x - mean) > 0`. A constant feature gets no weight.

        The bias comes from the rounded weights, so each plane still passes through the mean.
        """
        unit = directions * self._rows.varies
        largest = np.abs(unit).max(axis=1, keepdims=True)
        unit /= np.where(largest > 0, largest, 1)
        if self.is_integer:
            return self._integer_bits(np.rint(127 * unit))
        weights = unit.astype(np.float32)
        return LinearBits(weights, (-(weights @ self._rows.mean)).astype(np.float32))

    def random_bits(self, count: int, rng: np.random.Generator) -> LinearBits:
        """Planes through the mean, whose normals are drawn from a standard Gaussian."""
        return self.bits(rng.standard_normal((count, self._rows.n_features)))

    def _integer_bits(self, weights: NDArray[Any]) -> LinearBits:
        rows = self._rows
        # An integer is above t exactly when it is above floor(t).
        bias = -np.floor(weights @ rows.mean)
        too_fine = not rows.is_integral and (
            np.median(np.square(weights) @ rows.variance) < _MIN_INT8_SPREAD**2
        )
        if too_fine or np.abs(bias).max() > np.iinfo(np.int32).max:
            raise ValueError(
                f"The features run from {rows.low:.3g} to {rows.high:.3g}, which the int32 bias "
                "of int8 weights cannot centre. Scale them to 0..255, or use weights='float32'."
            )
        return LinearBits(weights.astype(np.int8), bias.astype(np.int32))


def _holds_bytes(rows: CentredRows) -> bool:
    return rows.is_integral and rows.low >= -128 and rows.high <= (127 if rows.low < 0 else 255)
