"""How every format words a bad file."""

import math
from collections.abc import Iterator
from contextlib import contextmanager

from halfhash._files import StrPath

# Deflate shrinks data by 1,032 to 1 at most. Small arrays are let through whatever their file.
_MAX_VALUES_PER_BYTE = 2_000
_HARMLESS_VALUES = 1 << 24


@contextmanager
def naming(file: StrPath) -> Iterator[None]:
    """Put the file's name before the cause that a reader gives."""
    try:
        yield
    except ValueError as error:
        raise ValueError(f"Cannot read {file}: {error}") from None
    except MemoryError:
        raise ValueError(
            f"Cannot read {file}: it claims more than fits in memory. If its size is right, "
            "save it as .npy, which is read a part at a time."
        ) from None


def check_claim(shape: tuple[int, ...], n_bytes: int) -> None:
    """For formats that compress, or leave out zeros, so that no exact size is known."""
    if math.prod(shape) > max(_HARMLESS_VALUES, _MAX_VALUES_PER_BYTE * n_bytes):
        raise ValueError(
            f"it claims {describe(shape)} values in only {n_bytes:,} bytes, so it is damaged, "
            "unfinished or too sparse to expand. Write it again in full."
        )


@contextmanager
def damage(kind: str, *errors: type[Exception]) -> Iterator[None]:
    """Turn the `errors` with which a library meets a bad file into a cause and a remedy."""
    try:
        yield
    except errors as error:
        if isinstance(error, PermissionError):
            raise
        cause = " ".join(str(error).split())
        raise ValueError(
            f"it is damaged or is not {kind} ({cause}). "
            "Write or copy it again, and check its extension."
        ) from None


def describe(shape: tuple[int, ...]) -> str:
    return " x ".join(f"{size:,}" for size in shape) or "one value"
