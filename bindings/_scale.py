"""Notice rows on another scale than the training rows, which would give near-constant codes."""

import warnings

from halfhash.bindings._native.encoder import sampled_magnitude
from halfhash.bindings._rows import Rows

# Unit-norm SIFT is about 500 times smaller than OpenCV's, and pixels over 255 are 255 times.
_FACTOR = 32


def warn_of_another_scale(rows: Rows, trained_range: tuple[float, float]) -> None:
    low, high = trained_range
    found, expected = sampled_magnitude(rows), max(-low, high)
    # Small values alone are no sign of a mistake: most rows of counts lie far below the largest.
    looks_normalised = rows.dtype.kind == "f" and 0 < found <= 1 and _FACTOR * found < expected
    if looks_normalised or found > _FACTOR * expected > 0:
        rounded = float(f"{found:.1g}")  # so that a loop over rows repeats one warning
        warnings.warn(
            f"These rows reach about {rounded:g}, and the model was trained on values from {low:g} "
            f"to {high:g}. Its bits depend on that scale: give it rows scaled as in training.",
            stacklevel=3,
        )
