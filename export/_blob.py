"""A model as the C runtime sees it: its bytes, and what it needs of a build."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from halfhash.bindings import PIXELS, Bits, HalfBits, KernelBits, SineBits, Spec, serialise


def blob_of(spec: Spec) -> NDArray[np.uint8]:
    """The model file without its record of the training."""
    return np.frombuffer(serialise(replace(spec, training={})), np.uint8)


def is_half_only(spec: Spec) -> bool:
    """Whether a runtime built with HALFHASH_HALF_ONLY can read the blob."""
    return all(isinstance(group, HalfBits) for group in spec.groups)


def takes_pixels(spec: Spec) -> bool:
    """Whether the model codes the rows of halfhash_extract, and so needs the keypoints module."""
    return spec.front_end == PIXELS


def memory_expression(spec: Spec, half_only: bool = False) -> str:
    """A bound on `halfhash_encoder_size`, in the macros of halfhash_memory.h."""
    terms = [f"BASE({int(half_only)})", *(_memory_term(spec, group) for group in spec.groups)]
    if len(spec.groups) > 1:
        terms.append(f"MIXED({spec.n_bits})")
    return " + ".join(f"HALFHASH_MEMORY_{term}" for term in terms)


def _memory_term(spec: Spec, group: Bits) -> str:
    shape = f"{spec.n_features}, {spec.n_bits}"
    if isinstance(group, HalfBits):
        return f"HALF({shape})"
    if isinstance(group, KernelBits):
        return f"RBF({shape}, {len(group.anchors)})"
    if isinstance(group, SineBits):
        return f"SINE({shape}, {group.bias.shape[1]})"
    return f"INT8({shape})" if group.is_integer else f"LINEAR({shape})"
