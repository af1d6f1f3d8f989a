"""Convert and scale images that are held as arrays."""

import io
from typing import Any

import numpy as np
from numpy.typing import NDArray

Image = NDArray[np.uint8]

MAX_PIXELS = 250_000_000


def to_grey(image: Image) -> Image:
    """Convert RGB by the formula of the C runtime. A grey image is returned as it is."""
    if image.ndim == 2:
        return image
    # The weights sum to 256, so the total fits 16 bits.
    total = np.full(image.shape[:2], 128, np.uint16)
    for channel, weight in enumerate((77, 150, 29)):
        total += image[..., channel] * np.uint16(weight)
    return (total >> 8).astype(np.uint8)


def to_bytes(samples: NDArray[Any]) -> Image:
    """Scale an image of any real type to 0 to 255, and keep its shape.

    Whole numbers are taken to have 8, 10, 12, 14 or 16 bits, whichever first holds the largest,
    since cameras store all of these in 16. Floats from 0 to 1 are multiplied by 255. Any other
    range is stretched to fit. NaN is black. The last of two or four channels is alpha, and is
    scaled on its own.
    """
    if samples.dtype == np.uint8 or not samples.size:
        return samples.astype(np.uint8, copy=False)
    if samples.ndim == 3 and samples.shape[2] in (2, 4):
        return np.dstack([to_bytes(samples[..., :-1]), to_bytes(samples[..., -1])])
    if samples.dtype.kind == "b":
        return np.where(samples, np.uint8(255), np.uint8(0))
    is_float = samples.dtype.kind == "f"
    finite = np.isfinite(samples) if is_float else True
    low, high = (float(end(samples, initial=0, where=finite)) for end in (np.min, np.max))
    if low == 0 and high < 2**16 and (not is_float or (high > 1 and _is_whole(samples))):
        n_bits = max(8, int(high).bit_length())
        return (samples.astype(np.uint16, copy=False) >> (n_bits + n_bits % 2 - 8)).astype(np.uint8)
    # Below 1/16 lies 12-bit data that was divided by 65,535, which would be nearly black.
    if low == 0 and (high == 0 or 1 / 16 <= high <= 1):
        high = 1
    levels = (samples.astype(np.float64) - low) * (255 / (high - low))
    return np.asarray(np.rint(np.nan_to_num(levels, copy=False).clip(0, 255)), np.uint8)


def shrink(image: Image, max_side: int) -> Image:
    """Scale a grey or RGB image down, if need be, so that no side is longer than `max_side`."""
    size = shrunk_size(image, max_side)
    if size == image.shape[1::-1]:
        return image
    import PIL.Image

    return np.array(PIL.Image.fromarray(image).resize(size, PIL.Image.Resampling.LANCZOS))


def shrunk_size(image: Image, max_side: int) -> tuple[int, int]:
    """The width and height that `shrink` gives."""
    longest = max(*image.shape[:2], max_side)
    height, width = (max(1, round(side * max_side / longest)) for side in image.shape[:2])
    return width, height


def through_jpeg(image: Image, quality: int) -> Image:
    """The image as it comes back from a JPEG file."""
    import PIL.Image

    file = io.BytesIO()
    PIL.Image.fromarray(image).save(file, "JPEG", quality=quality)
    return np.array(PIL.Image.open(file))


def _is_whole(samples: NDArray[Any]) -> bool:
    return bool((np.isfinite(samples) & (samples == np.rint(samples))).all())
