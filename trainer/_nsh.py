"""NSH: the label vectors themselves, turned toward the nearest binary codes."""

import numpy as np

from halfhash._progress import task
from halfhash.trainer._labels.similarity import TagSets
from halfhash.trainer._linalg.centred import Floats
from halfhash.trainer._linalg.hyperplanes import Weights
from halfhash.trainer._memory import FEWER_BITS, MemoryEstimate
from halfhash.trainer._parameters import Seed, check_count
from halfhash.trainer._two_step import TwoStep


class NSH(TwoStep):
    """Natural supervised hashing (Liu and Lu, IJCAI 2016), reconstructed from its abstract alone.

    The abstract says that label vectors act as codes, and that a map which keeps inner products
    brings them close to the hash codes. With centred labels Y, this alternates B = sign(Y R) and
    R = U V', from the thin SVD of Y' B. Ridge regression then fits B from the features. The paper
    and the authors' code may differ from these steps.

    Parameters
    ----------
    n_iter : int
        The most alternations. They stop once the codes no longer change.
    random_state : int, RandomState, Generator or None
        Seed of the first map and of k-means. None draws a new seed.

    Attributes
    ----------
    codes_ : uint8 array of shape (rows, n_bytes)
        The learned codes of the training rows.

    Examples
    --------
    >>> X = np.random.default_rng(0).random((100, 16))
    >>> NSH(n_bits=8).fit_transform(X, X[:, :4].argmax(axis=1)).shape
    (100, 8)
    """

    _method = "nsh"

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
        # At worst, each row has its own set of tags.
        estimate = super()._estimate_memory(n_rows, n_features)
        return estimate | {FEWER_BITS: 40 * n_rows * int(self.n_bits)}

    def _latent(self, sets: TagSets, rng: np.random.Generator, threads: int) -> Floats:
        check_count("n_iter", self.n_iter)
        start = rng.standard_normal((sets.tags.shape[1], self.n_bits))
        return turned_labels(sets, start, self.n_iter)[sets.set_of_row]


def turned_labels(sets: TagSets, start: Floats, n_iter: int) -> Floats:
    """Y R for each distinct set of tags, where R begins as the isometry nearest to `start`.

    Rows with the same tags get the same code, so each set counts once, weighted by its rows.
    """
    tags, counts = sets.tags.astype(np.float64), sets.counts
    mean = counts @ tags / counts.sum()

    def turned(target: Floats) -> Floats:
        left, _, right = np.linalg.svd(target, full_matrices=False)
        R = left @ right
        return np.asarray(tags @ R - mean @ R)

    latent = turned(start)
    with task("Turning the labels", n_iter) as advance:
        for _ in range(n_iter):
            signs = latent > 0
            weighted = np.where(signs, counts[:, None], -counts[:, None])
            latent = turned(tags.T @ weighted - np.outer(mean, weighted.sum(axis=0)))
            advance(1)
            if np.array_equal(latent > 0, signs):
                break
    return latent
