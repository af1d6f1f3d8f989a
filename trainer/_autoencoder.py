"""A binary autoencoder: bits from which a linear decoder rebuilds the row."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import linalg

from halfhash._progress import task
from halfhash._threads import map_slices
from halfhash.bindings import Decoder, Model, Rows, Spec, check_weights_size, pack_decoder
from halfhash.trainer._base import Hasher
from halfhash.trainer._linalg.centred import CentredRows, Floats
from halfhash.trainer._linalg.hyperplanes import Hyperplanes, Weights
from halfhash.trainer._linalg.pca import principal_axes
from halfhash.trainer._linalg.ridge import Ridge
from halfhash.trainer._linalg.rotation import itq_directions
from halfhash.trainer._memory import FEWER_BITS, FEWER_ROWS, MemoryEstimate
from halfhash.trainer._parameters import Seed, check_count, sample_rows

Singles = NDArray[np.float32]

_MAX_ROWS = 50_000
_ITQ_ITERATIONS = 6
# Added to the diagonal of B'B, which holds the row count. It shares weight among bits that agree.
_PENALTY = 1.0
_BLOCK_ROWS = 256


class Autoencoder(Hasher):
    """A binary autoencoder, after Carreira-Perpinan and Raziperchikolaei (CVPR 2015).

    The model is linear, and also holds a decoder with int8 weights. An `Index` uses the decoder to
    store better codes and to estimate true distances, so this is the method for nearest-neighbour
    search. Labels are ignored, and at most 50,000 random rows are used.

    The decoder rebuilds a row's direction from the mean, because an index keeps its length beside
    the code. Training starts from ITQ's bits, and the linear bits are fitted to the final codes.

    Parameters
    ----------
    n_iter : int
        Number of alternating updates of the codes and the decoder.
    random_state : int, RandomState, Generator or None
        Seed of the sample of rows and of the initial rotation. None draws a new seed.

    Examples
    --------
    >>> X = np.random.default_rng(0).random((100, 16))
    >>> Autoencoder(n_bits=8).fit_transform(X).shape
    (100, 8)
    """

    _method = "autoencoder"

    def __init__(
        self,
        n_bits: int = 128,
        *,
        n_iter: int = 10,
        weights: Weights = "auto",
        random_state: Seed = 0,
        n_jobs: int | None = None,
    ) -> None:
        super().__init__(n_bits, random_state=random_state, n_jobs=n_jobs)
        self.n_iter = n_iter
        self.weights = weights

    def _estimate_memory(self, n_rows: int, n_features: int) -> MemoryEstimate:
        n_rows, n_bits = min(n_rows, _MAX_ROWS), int(self.n_bits)
        return {
            FEWER_ROWS: 12 * n_rows * n_features,
            FEWER_BITS: 16 * n_bits * (n_rows + n_bits + 2 * n_features),
        }

    def _learn(self, X: Rows, y: Any, rng: np.random.Generator, threads: int) -> Spec:
        check_count("n_iter", self.n_iter, minimum=0)
        rows = CentredRows(X[sample_rows(len(X), _MAX_ROWS, rng)], threads)
        linear = Hyperplanes(rows, self.weights, self.n_bits)
        check_weights_size(
            int(self.n_bits) * rows.n_features * (2 if linear.is_integer else 5), self.n_bits
        )
        axes = principal_axes(rows, self.n_bits, rng)
        start = itq_directions(rows, axes, self.n_bits, _ITQ_ITERATIONS, rng)
        spec = Spec.of(X.shape[1], linear.bits(start))
        signs = np.concatenate(list(rows.map(lambda block: _signs(block @ start.T > 0))))
        directions = np.concatenate(list(rows.map(_directions)))

        with task("Fitting the decoder", self.n_iter) as advance:
            for _ in range(self.n_iter):
                spec = replace(spec, decoder=_fit_decoder(rows, directions, signs))
                signs = _refine(spec, rows)
                advance(1)
        encoder, _ = Ridge(rows, rng, standardise=False).solve(signs)
        decoder = _fit_decoder(rows, directions, signs)
        return Spec.of(X.shape[1], linear.bits(encoder), decoder=decoder)


def _signs(bits: NDArray[Any]) -> Singles:
    return np.where(bits, np.float32(1), np.float32(-1))


def _directions(centred: Floats) -> Singles:
    lengths = np.linalg.norm(centred, axis=1, keepdims=True)
    return np.asarray(centred / np.where(lengths > 0, lengths, 1), np.float32)


def _fit_decoder(rows: CentredRows, directions: Singles, signs: Singles) -> bytes:
    """The W that minimises `|directions - signs W|^2`, scaled to fill int8."""
    gram = (signs.T @ signs).astype(np.float64) + _PENALTY * np.eye(signs.shape[1])
    weights = linalg.cho_solve(linalg.cho_factor(gram), signs.T @ directions)
    reach = float(np.clip(127 / max(np.abs(weights).max(), 1e-9), 1, 2**30))
    rounded = np.rint(reach * weights).clip(-127, 127).astype(np.int8)
    spread = float(np.sqrt(rows.variance.sum()))
    radius = float(np.hypot(spread, np.linalg.norm(rows.mean)))
    return pack_decoder(rows.mean, rounded, radius, spread, reach)


def _refine(spec: Spec, rows: CentredRows) -> Singles:
    """The codes that an index would store, as -1 and 1."""
    decoder = Decoder(Model._from_spec(spec)._encoder)
    parts = map_slices(
        lambda part: decoder.refine(rows.X[part]), rows.n_rows, _BLOCK_ROWS, rows.threads
    )
    bits = np.unpackbits(np.concatenate(parts), axis=1, count=spec.n_bits, bitorder="little")
    return _signs(bits)
