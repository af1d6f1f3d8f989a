"""CCA-ITQ: the directions most correlated with the labels, rotated as in ITQ."""

from typing import Any

import numpy as np
from scipy import linalg, sparse

from halfhash.bindings import Rows, Spec
from halfhash.trainer._base import Hasher
from halfhash.trainer._labels.labels import Labels
from halfhash.trainer._labels.tag_matrix import check_variation, labelled_rows, tag_matrix
from halfhash.trainer._linalg.centred import CentredRows, Floats
from halfhash.trainer._linalg.hyperplanes import Hyperplanes, Weights
from halfhash.trainer._linalg.pca import principal_axes, with_fixed_signs
from halfhash.trainer._linalg.rotation import itq_directions
from halfhash.trainer._memory import FEWER_ROWS, MemoryEstimate
from halfhash.trainer._parameters import Seed, check_count

_RIDGE = 1e-4
_MAX_FEATURES, _AXES_OF_WIDE_ROWS = 2_048, 512
_BLOCK_ROWS = 1_024
# A correlation below this is float32 rounding error.
_MIN_CORRELATION = 1e-6


class CCAITQ(Hasher):
    """Iterative quantisation of the canonical directions (Gong and Lazebnik, CVPR 2011).

    Canonical correlation analysis finds the directions of the features most correlated with the
    classes or tags. Each is scaled by its correlation, and ITQ's rotation turns them into bits.
    There are fewer directions than classes, so a long code on few classes is redundant: with two
    classes, every bit carries the same information.

    Departures from the authors' program (`cca.m`):

    - The features' ridge term is 0.0001 times their total variance, not 0.0001, so that their
      unit does not matter.
    - Directions with no correlation are dropped. The rotation maps the rest into a space of
      `n_bits`, so there may be more bits than tags or features.
    - Rows whose class is unknown serve only to centre and to rotate.
    - The 2,048 most frequent classes or tags are used, and above 2,048 features, the first
      512 principal components.

    Parameters
    ----------
    n_iter : int
        Number of alternating updates of the codes and the rotation. 0 keeps the random rotation.
    random_state : int, RandomState, Generator or None
        Seed of the initial rotation and of k-means. None draws a new seed.

    Examples
    --------
    >>> X = np.random.default_rng(0).normal(size=(200, 16))
    >>> bit = CCAITQ(n_bits=1).fit_transform(X, X[:, 3] > 0)[:, 0]
    >>> bool(abs(np.corrcoef(bit, X[:, 3] > 0)[0, 1]) > 0.8)
    True
    """

    _method = "cca-itq"

    def __init__(
        self,
        n_bits: int = 128,
        *,
        n_iter: int = 50,
        n_clusters: int | None = None,
        weights: Weights = "auto",
        random_state: Seed = 0,
        n_jobs: int | None = None,
    ) -> None:
        super().__init__(n_bits, random_state=random_state, n_jobs=n_jobs)
        self.n_iter = n_iter
        self.n_clusters = n_clusters
        self.weights = weights

    def _estimate_memory(self, n_rows: int, n_features: int) -> MemoryEstimate:
        # There is an axis for each class at most, and the classes are not yet counted.
        return {FEWER_ROWS: 100 * n_rows}

    def _learn(self, X: Rows, y: Any, rng: np.random.Generator, threads: int) -> Spec:
        check_count("n_iter", self.n_iter, minimum=0)
        rows = CentredRows(X, threads)
        linear = Hyperplanes(rows, self.weights, self.n_bits)
        labels = Labels.of(X, y, self.n_clusters, rng)
        tags = tag_matrix(labels, len(X))
        known = labelled_rows(tags, y)
        X_known, tags = (X, tags) if len(known) == len(X) else (X[known], tags[known])
        check_variation(X_known, tags)
        labelled = rows if X_known is X else CentredRows(X_known, threads)
        axes = canonical_axes(labelled, tags, rng)[:, : self.n_bits]
        directions = itq_directions(rows, axes, self.n_bits, self.n_iter, rng)
        return Spec.of(X.shape[1], linear.bits(directions), training=labels.record())


def canonical_axes(rows: CentredRows, tags: sparse.csr_array, rng: np.random.Generator) -> Floats:
    """The columns r w, by decreasing r, where `Cxy Cyy^-1 Cyx w = r^2 Cxx w` and `w' Cxx w = 1`.

    With both sides whitened, r and w are the singular values and vectors of Cxy.
    """
    whitening = _whitening(rows, rng)
    mean = tags.sum(axis=0) / rows.n_rows
    Cyy = (tags.T @ tags).toarray() / rows.n_rows - np.outer(mean, mean)
    root = linalg.cholesky(Cyy + _RIDGE * np.eye(len(mean)), lower=True)
    Cyx = np.zeros((len(mean), rows.n_features))
    for first in range(0, rows.n_rows, _BLOCK_ROWS):
        part = slice(first, first + _BLOCK_ROWS)
        Cyx += tags[part].T @ (rows.X[part] - rows.mean)
    whitened = linalg.solve_triangular(root, Cyx @ whitening / rows.n_rows, lower=True)
    _, r, vectors = np.linalg.svd(whitened, full_matrices=False)
    if r[0] < _MIN_CORRELATION:
        raise ValueError(
            "No direction of the features follows the labels: every class has the same mean. "
            "Use a kernel method, such as 'sdh'."
        )
    return with_fixed_signs((whitening @ vectors.T * r)[:, r >= _MIN_CORRELATION])


def _whitening(rows: CentredRows, rng: np.random.Generator) -> Floats:
    """Columns A for which `A' Cxx A = I`, where Cxx includes the ridge term."""
    max_axes = rows.n_features if rows.n_features <= _MAX_FEATURES else _AXES_OF_WIDE_ROWS
    axes = principal_axes(rows, max_axes, rng)
    variances = rows.sum(lambda block: np.square(block @ axes).sum(axis=0)) / rows.n_rows
    return np.asarray(axes / np.sqrt(variances + _RIDGE * rows.variance.sum()))
