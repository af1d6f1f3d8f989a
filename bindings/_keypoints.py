"""Keypoints and their codes, straight from pixels."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from halfhash._files import StrPath
from halfhash._pixels import shrink
from halfhash.bindings._format.spec import PIXELS
from halfhash.bindings._images import as_array, as_pixels, is_photo, within_limit
from halfhash.bindings._integers import check_integer
from halfhash.bindings._model import Model, bundled_names, check_model, load
from halfhash.bindings._native.extractor import MAX_KEYPOINTS, MAX_SIDE, STAGES, Extraction, Pixels
from halfhash.bindings._native.kernels import cpu_mask

if TYPE_CHECKING:
    import PIL.Image


@dataclass(frozen=True, eq=False)
class Keypoints:
    """The keypoints of one image, strongest first.

    Attributes
    ----------
    points : float32 array of shape (n, 2)
        x and y, with pixel centres at whole numbers, as in OpenCV.
    sizes, angles : float32 arrays of shape (n,)
        In pixels and in degrees, as in `cv2.KeyPoint`.
    strengths : float32 array of shape (n,)
        Only their order has a meaning.
    codes : uint8 array of shape (n, n_bytes)
        For `halfhash.match`, or any other search by Hamming distance.
    rows : uint8 array of shape (n, 128)
        The descriptors that the model turned into codes.
    """

    points: NDArray[np.float32]
    sizes: NDArray[np.float32]
    angles: NDArray[np.float32]
    strengths: NDArray[np.float32]
    codes: NDArray[np.uint8]
    rows: NDArray[np.uint8]

    def __len__(self) -> int:
        return len(self.points)

    def __repr__(self) -> str:
        return f"<halfhash.Keypoints: {len(self):,} with codes of {self.codes.shape[1]} bytes>"


Keypoints.__module__ = "halfhash"


def extract(
    image: "ArrayLike | StrPath | PIL.Image.Image",
    model: Model | StrPath | None = "pixels-256",
    n_keypoints: int = 1000,
    mask: "ArrayLike | StrPath | PIL.Image.Image | None" = None,
    *,
    bgr: bool = False,
) -> Keypoints:
    """Find keypoints in an image, and code them. Every CPU gives the same result.

    Parameters
    ----------
    image : array, PIL image or path
        An array has shape (height, width), or (height, width, 3 or 4) in colour. Its alpha is
        ignored. An image with a side above 8,192 is shrunk, and its points are scaled back.
    model : Model, name, path or None
        A model of the pixel front end. None gives rows, and codes of no bytes.
    n_keypoints : int
        The most to find, up to 65,535. Asking for fewer gives the start of the same list.
    mask : array, PIL image or path, optional
        Of the image's height and width, and 0 where no keypoint may lie.
    bgr : bool
        Whether a colour array is BGR, as from OpenCV, and not RGB.

    Examples
    --------
    >>> left, right = halfhash.extract("left.jpg"), halfhash.extract("right.jpg")
    >>> pairs = halfhash.match(left.codes, right.codes)
    """
    chosen = None if model is None else pixel_model(model)
    check_integer("n_keypoints", n_keypoints, 1, MAX_KEYPOINTS)
    pixels = as_pixels(image)
    allowed = None if mask is None else _as_mask(mask, pixels.shape[:2])
    small = within_limit(pixels)
    if small is not pixels:
        allowed = None if allowed is None else _resample_mask(allowed, small.shape[:2])

    encoder = chosen._encoder if chosen else None
    is_bgr = bool(bgr) and not is_photo(image)
    extraction = Extraction(encoder, small, allowed, n_keypoints, bgr=is_bgr)
    extraction.run(cpu_mask())
    keypoints, codes, rows = extraction.results()
    points = keypoints[:, :2].copy()
    sizes, angles, strengths = keypoints[:, 2:].T.copy()
    if small is not pixels:
        zoom = np.divide(pixels.shape[1::-1], small.shape[1::-1])
        points = ((points + 0.5) * zoom - 0.5).astype(np.float32)
        sizes *= np.float32(zoom.max())
    return Keypoints(points, sizes, angles, strengths, codes, rows)


def pixel_model(model: Model | StrPath) -> Model:
    """Open the model if need be, and refuse one whose rows come from another extractor."""
    name = "This model"
    if isinstance(model, str | os.PathLike):
        name = str(model)
        model = _bundled(model, cpu_mask()) if model in bundled_names() else load(model)
    check_model(model)
    if model._front_end is None:
        raise ValueError(
            f"{name} codes rows of features, such as SIFT's, and was not trained on halfhash's own "
            'keypoints. Use "pixels-256" or "pixels-128", or train with extractor="pixels". '
            "To use it as it is, give its kind of rows to model.encode."
        )
    if model._front_end != PIXELS:
        raise ValueError(f"{name} needs a front end that this halfhash lacks. Upgrade halfhash.")
    return model


def extraction_stages(
    grey: Pixels, model: Model, n_keypoints: int, kernel: str | None = None
) -> dict[str, Callable[[], None]]:
    """For timing: a call for each stage, which runs that stage and all before it."""
    check_integer("n_keypoints", n_keypoints, 1, MAX_KEYPOINTS)
    cpu = cpu_mask(kernel)
    encoder = Model._open(pixel_model(model).to_bytes(), cpu)._encoder
    extraction = Extraction(encoder, shrink(grey, MAX_SIDE), None, n_keypoints)
    return {stage: partial(extraction.run, cpu, stage) for stage in STAGES}


@cache
def _bundled(name: str, cpu: int) -> Model:
    """`cpu` is part of the key, since HALFHASH_KERNEL can change between calls."""
    return load(name)


def _as_mask(mask: Any, shape: tuple[int, ...]) -> Pixels:
    array = as_array(mask, "mask")
    if array.ndim == 3 and is_photo(mask):
        array = array.max(axis=2)
    if array.shape != shape:
        raise ValueError(f"The mask has shape {array.shape}, and the image needs {shape}.")
    return array if array.dtype == np.uint8 else (array != 0).view(np.uint8)


def _resample_mask(mask: Pixels, shape: tuple[int, ...]) -> Pixels:
    nearest = (
        (2 * np.arange(new) + 1) * old // (2 * new)
        for old, new in zip(mask.shape, shape, strict=True)
    )
    return mask[np.ix_(*nearest)]
