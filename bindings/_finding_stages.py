"""Parts of `Gallery.find`, for timing."""

from collections.abc import Callable
from functools import partial

from halfhash.bindings._gallery import Gallery
from halfhash.bindings._images import within_limit
from halfhash.bindings._native.extractor import Pixels
from halfhash.bindings._native.gallery import FIND_STAGES, NativeGallery
from halfhash.bindings._native.kernels import cpu_mask


def finding_stages(gallery: Gallery, frame: Pixels, kernel: str) -> dict[str, Callable[[], object]]:
    """A call for each stage, which runs that stage and all before it."""
    native = NativeGallery.open(gallery._contents(), cpu_mask(kernel))
    pixels = within_limit(frame)
    return {stage: partial(native.find, pixels, False, stage) for stage in FIND_STAGES}
