"""Convert and check the images that go to the runtime."""

import os
import sys
from typing import Any

import numpy as np
from numpy.typing import NDArray

from halfhash._pixels import MAX_PIXELS, shrink, to_bytes
from halfhash.bindings._native.extractor import MAX_SIDE, Pixels


def is_photo(image: Any) -> bool:
    # There can be no PIL image unless Pillow is imported, and importing it takes time.
    pillow = sys.modules.get("PIL.Image")
    return isinstance(image, (str, os.PathLike, pillow.Image) if pillow else (str, os.PathLike))


def as_array(image: Any, name: str) -> NDArray[Any]:
    if is_photo(image):
        from halfhash._photos import read_photo  # Here, to keep `import halfhash` quick.

        return read_photo(image)
    wanted = "Give an array of numbers, a PIL image or a path."
    if isinstance(image, bytes) or hasattr(image, "read"):
        remedy = "Give PIL.Image.open(file), or for bytes PIL.Image.open(io.BytesIO(data))."
        raise TypeError(f"The {name} is a file's contents. {remedy}")
    try:
        array = np.asarray(image)
    except ValueError:
        raise ValueError(f"The {name} has parts of different sizes. {wanted}") from None
    if array.dtype.kind not in "biuf":
        held = f" of {array.dtype.type.__name__.rstrip('_')}" if array.ndim else ""
        found = "None" if image is None else f"a {type(image).__name__}{held}"
        raise TypeError(f"The {name} is {found}. {wanted}")
    return array[..., 0] if array.ndim == 3 and array.shape[2] == 1 else array


def as_pixels(image: Any) -> Pixels:
    array = as_array(image, "image")
    is_planar = array.ndim == 3 and array.shape[0] in (1, 3, 4)
    if array.ndim != 2 and (array.ndim != 3 or array.shape[2] not in (3, 4)):
        raise ValueError(
            f"The image has shape {array.shape}. Give (height, width), or (height, width, 3 or 4)."
            + (" If channels come first, use np.moveaxis(image, 0, -1)." if is_planar else "")
        )
    height, width = array.shape[:2]
    if not array.size:
        raise ValueError(
            f"The image is empty: it has shape {array.shape}. Check how it was cropped."
        )
    if height * width > MAX_PIXELS:
        raise ValueError(
            f"The image has {width:,} x {height:,} pixels, and the limit is "
            f"{MAX_PIXELS // 10**6} megapixels. Scale it down."
        )
    if array.dtype.kind == "f" and not np.isfinite(array).all():
        raise ValueError("The image holds NaN or infinity. Fill those pixels in, and mask them.")
    return to_bytes(array)


def within_limit(pixels: Pixels) -> Pixels:
    """The same array, unless a side is too long for the runtime."""
    if max(pixels.shape[:2]) <= MAX_SIDE:
        return pixels
    return shrink(pixels[..., :3] if pixels.ndim == 3 else pixels, MAX_SIDE)
