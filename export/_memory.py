"""Bounds on `halfhash_encoder_size`, so that a package's user can declare a static buffer.

They follow the tables of half.c, panels.c and byte_panels.c. tests/encoder_c/test_memory.py holds
them to the runtime on every kernel.
"""

from halfhash.bindings import Bits, HalfBits, KernelBits, SineBits, Spec

_PADDED_BITS = 128
_PANEL_BITS = 64
_SHUFFLE_WINDOW = 16
_MAX_SHUFFLED = 256


def memory_bounds(spec: Spec, half_only: bool) -> dict[str, int]:
    """Bytes for a build with every vector kernel, with those for HALF alone, and with none."""
    # Each starts with the encoder's own structure, and the room to align it and its tables.
    spread_pairs = 4 * spec.n_bits if len(spec.groups) > 1 else 0
    has_half = any(isinstance(group, HalfBits) for group in spec.groups)
    return {
        "every_kernel": 2048 + spread_pairs + sum(_tables(spec, group) for group in spec.groups),
        "half_kernels": 1024 + spread_pairs + (_half_tables(spec) if has_half else 0),
        "portable": (128 if half_only else 512) + spread_pairs,
    }


def _half_tables(spec: Spec) -> int:
    d = spec.n_features
    shuffles = _round_up(d, _SHUFFLE_WINDOW) // _SHUFFLE_WINDOW if d <= _MAX_SHUFFLED else 0
    return 2 * _round_up(spec.n_bits, _PADDED_BITS) * (shuffles + 2)


def _tables(spec: Spec, group: Bits) -> int:
    if isinstance(group, HalfBits):
        return _half_tables(spec)
    d, bits = spec.n_features, _round_up(spec.n_bits, _PANEL_BITS)
    if isinstance(group, KernelBits):
        n_anchors = len(group.anchors)
        return 4 * (bits * (n_anchors + 1) + _round_up(n_anchors, _PANEL_BITS) * (d + 1))
    if isinstance(group, SineBits):
        return 4 * bits * int(group.bias.shape[1]) * (d + 1)
    return bits * (4 * (d + 1) + (_round_up(d, 4) + 8 if group.is_integer else 0))


def _round_up(n: int, step: int) -> int:
    return -(-n // step) * step
