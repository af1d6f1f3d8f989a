"""The limits on a model's size, and their checks."""

from numbers import Integral

MAX_FEATURES = 65_535
MAX_BITS = 4_096
MAX_MODEL_BYTES = 256 << 20


def check_bits(n_bits: int) -> None:
    if isinstance(n_bits, bool) or not isinstance(n_bits, Integral):
        raise TypeError(f"The number of bits must be an integer, not {n_bits!r}.")
    if not 1 <= n_bits <= MAX_BITS:
        raise ValueError(f"{n_bits:,} bits were asked for. A model has from 1 to {MAX_BITS:,}.")


def check_features(n_features: int) -> None:
    if not 1 <= n_features <= MAX_FEATURES:
        raise ValueError(
            f"The rows have {n_features:,} features. A model takes from 1 to {MAX_FEATURES:,}."
        )


def check_model_size(n_bytes: int) -> None:
    if n_bytes > MAX_MODEL_BYTES:
        raise ValueError(
            f"The model takes {n_bytes >> 20:,} MB and the limit is {MAX_MODEL_BYTES >> 20} MB. "
            "Use fewer bits, features or anchors."
        )


def check_weights_size(n_bytes: int, n_bits: int) -> None:
    """Check before training, with room for the file's header and its record of each bit."""
    check_model_size(n_bytes + 1024 + 8 * int(n_bits))
