"""Two-step hashing: learn codes from the labels, then fit hash functions to those codes."""

from abc import abstractmethod
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from halfhash.bindings import Indices, Model, Rows, Spec
from halfhash.trainer._base import Hasher
from halfhash.trainer._labels.labels import Labels, is_tag_matrix
from halfhash.trainer._labels.similarity import TagSets
from halfhash.trainer._linalg.centred import CentredRows, Floats
from halfhash.trainer._linalg.hyperplanes import Hyperplanes, Weights
from halfhash.trainer._linalg.ridge import Ridge
from halfhash.trainer._memory import FEWER_BITS, FEWER_ROWS, MemoryEstimate


class TwoStep(Hasher):
    """The base class of BSH, LFH, COSDISH and NSH, each of which implements `_latent`.

    The latent columns are thresholded at their means to give `codes_`, and ridge regression onto
    those codes gives the model (equations 29 to 31 of the BSH paper).

    A row of a tag matrix that has no tag counts as dissimilar to every row. A row whose class is
    unknown is left out of training, and its entry in `codes_` comes from the model.
    """

    n_clusters: int | None
    weights: Weights

    @abstractmethod
    def _latent(self, sets: TagSets, rng: np.random.Generator, threads: int) -> Floats:
        """Real-valued codes, of shape (len(sets.rows), n_bits)."""

    def _order_bits(
        self, spec: Spec, X: Rows, labels: Labels, rng: np.random.Generator, threads: int
    ) -> Indices:
        """The permutation that puts the learned bits in the model's order."""
        return np.arange(self.n_bits)

    def _estimate_memory(self, n_rows: int, n_features: int) -> MemoryEstimate:
        return {FEWER_ROWS: 100 * n_rows, FEWER_BITS: 18 * n_rows * int(self.n_bits)}

    def _learn(self, X: Rows, y: Any, rng: np.random.Generator, threads: int) -> Spec:
        labels = Labels.of(X, y, self.n_clusters, rng)
        sets = TagSets.of(labels, np.arange(len(X)) if is_tag_matrix(y, len(X)) else labels.rows)
        rows = CentredRows(X if len(sets.rows) == len(X) else X[sets.rows], threads)
        linear = Hyperplanes(rows, self.weights, self.n_bits)
        sets.check_some_dissimilar()

        learned = _thresholded(self._latent(sets, rng, threads))
        ridge = Ridge(rows, rng, standardise=not linear.is_integer)
        directions, penalty = ridge.solve(learned)
        spec = Spec.of(X.shape[1], linear.bits(directions))
        self.codes_ = Model._from_spec(spec).encode(X, n_jobs=threads)
        self.codes_[sets.rows] = np.packbits(learned, axis=1, bitorder="little")

        order = self._order_bits(spec, X, labels, rng, threads)
        bits = np.unpackbits(self.codes_, axis=1, bitorder="little")
        self.codes_ = np.packbits(bits.take(order, axis=1), axis=1, bitorder="little")
        record = labels.record() | {"ridge": float(f"{penalty:.6g}")}
        return replace(spec.take(order), training=record)


def _thresholded(latent: Floats) -> NDArray[np.bool_]:
    return np.asarray(latent > latent.mean(axis=0))
