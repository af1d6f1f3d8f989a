"""The rotation of iterative quantisation (Gong and Lazebnik, CVPR 2011)."""

from functools import partial, reduce

import numpy as np
from numpy.typing import NDArray

from halfhash._progress import task
from halfhash._threads import map_slices
from halfhash.trainer._linalg.centred import CentredRows, Floats

_BLOCK_ROWS = 2_048


def itq_directions(
    rows: CentredRows, axes: Floats, n_bits: int, n_iter: int, rng: np.random.Generator
) -> Floats:
    """One direction per bit: the columns of `axes`, rotated to minimise `|B - V R|^2`.

    V is the rows' projection on `axes`, and B is the sign of V R. With more bits than axes, R is
    wide and has orthonormal rows. It still keeps lengths, so each step still lowers the loss.
    """
    # The steps do not depend on V's scale, and at this one float32 is safe.
    scaled = axes / (np.sqrt(rows.variance.sum()) * np.abs(axes).max())
    V = np.concatenate(list(rows.map(lambda block: (block @ scaled).astype(np.float32))))
    R = _nearest_orthonormal(rng.standard_normal((axes.shape[1], n_bits)))
    # Each block's result is as large as R, so there are never more than 32 blocks.
    step = max(_BLOCK_ROWS, 2 * int(n_bits), -(-len(V) // 32))
    with task("Rotating", n_iter) as advance:
        for _ in range(n_iter):
            work = partial(_correlation_with_codes, V, R.astype(np.float32))
            parts = map_slices(work, len(V), step, rows.threads)
            R = _nearest_orthonormal(reduce(np.add, parts, np.zeros_like(R)))
            advance(1)
    return np.asarray((axes @ R).T)


def _correlation_with_codes(
    V: NDArray[np.float32], R: NDArray[np.float32], part: slice
) -> NDArray[np.float32]:
    """V'B over some rows, for the B that is best while R is fixed."""
    return np.asarray(V[part].T @ np.copysign(np.float32(1), V[part] @ R))


def _nearest_orthonormal(matrix: Floats) -> Floats:
    """The orthogonal Procrustes solution: given V'B, the R that is best while B is fixed."""
    left, _, right = np.linalg.svd(matrix, full_matrices=False)
    return np.asarray(left @ right)
