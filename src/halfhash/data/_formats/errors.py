"""Error handling shared by the file readers."""

import math
from collections.abc import Iterator
from contextlib import contextmanager

from halfhash._files import StrPath

# Deflate shrinks data by 1,032 to 1 at most. Small arrays are accepted from a file of any size.
_MAX_VALUES_PER_BYTE = 2_000
_MAX_UNCHECKED_VALUES = 1 << 24


@contextmanager
def errors_with_filename(file: StrPath) -> Iterator[None]:
    """Prefix a reader's error message with the file's name."""
    try:
        yield
    except ValueError as error:
        raise ValueError(f"Cannot read {file}: {error}") from None
    except MemoryError:
        raise ValueError(
            f"Cannot read {file}: it claims more than fits in memory. If its size is right, "
            "save it as .npy, which is read a part at a time."
        ) from None


def check_plausible_size(shape: tuple[int, ...], n_bytes: int) -> None:
    """Reject a shape too large for a compressed or sparse file, whose exact size is unknown."""
    if math.prod(shape) > max(_MAX_UNCHECKED_VALUES, _MAX_VALUES_PER_BYTE * n_bytes):
        raise ValueError(
            f"it claims {format_shape(shape)} values in only {n_bytes:,} bytes, so it is damaged, "
            "unfinished or too sparse to expand. Write it again in full."
        )


@contextmanager
def translate_errors(kind: str, *errors: type[Exception]) -> Iterator[None]:
    """Convert a library's `errors` into a ValueError that says the file is not a valid `kind`."""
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


def format_shape(shape: tuple[int, ...]) -> str:
    return " x ".join(f"{size:,}" for size in shape) or "one value"
