"""COSDISH: binary codes fitted, with no relaxation, to sampled columns of the similarity matrix."""

import numpy as np
from numpy.typing import NDArray

from halfhash._progress import task
from halfhash._threads import map_slices
from halfhash.trainer._labels.similarity import BLOCK_ROWS, SimilarityColumns, TagSets
from halfhash.trainer._linalg.centred import Floats
from halfhash.trainer._linalg.hyperplanes import Weights
from halfhash.trainer._parameters import Seed, check_count
from halfhash.trainer._two_step import TwoStep

_ALTERNATIONS = 3
# A vote closer to zero than this is a tie, up to rounding error.
_TIE = 1e-5


class COSDISH(TwoStep):
    """Column sampling based discrete supervised hashing (Kang, Li and Zhou, AAAI 2016).

    It seeks codes B of 1 and -1 with `B B'` near `n_bits * S`. Each iteration samples some columns
    of S, and alternates three times between solving for the sampled rows' codes, one bit at a time,
    and for all other rows' codes. It suits a few large classes. The second step sets each bit of a
    row independently of its other bits, so `LFH` does better on a few tags that overlap freely.

    The steps follow the authors' MATLAB code. The solver for one bit, and the negative weight of
    dissimilar pairs, are as in Jiang and Li's later code for DDSH. The departures are:

    - It samples `n_bits` columns, clipped to 8..128 and to half the number of rows.
    - The ridge penalty is chosen by generalised cross-validation.
    - The map to the codes is always linear: the paper's boosted trees are left out.

    Parameters
    ----------
    n_iter : int
        Number of iterations, each with a new sample of columns.
    random_state : int, RandomState, Generator or None
        Seed of the initialisation, the columns and k-means. None draws a new seed.

    Attributes
    ----------
    codes_ : uint8 array of shape (rows, n_bytes)
        The learned codes of the training rows.

    Examples
    --------
    >>> X = np.random.default_rng(0).random((100, 16))
    >>> COSDISH(n_bits=8).fit_transform(X, X[:, :4].argmax(axis=1)).shape
    (100, 8)
    """

    _method = "cosdish"

    def __init__(
        self,
        n_bits: int = 128,
        *,
        n_iter: int = 10,
        n_clusters: int | None = None,
        weights: Weights = "auto",
        random_state: Seed = 0,
        n_jobs: int | None = None,
    ) -> None:
        super().__init__(n_bits, random_state=random_state, n_jobs=n_jobs)
        self.n_iter = n_iter
        self.n_clusters = n_clusters
        self.weights = weights

    def _latent(self, sets: TagSets, rng: np.random.Generator, threads: int) -> Floats:
        check_count("n_iter", self.n_iter)
        codes = 2 * rng.integers(2, size=(len(sets.rows), self.n_bits), dtype=np.int8) - 1
        with task("Learning codes", self.n_iter) as advance:
            for _ in range(self.n_iter):
                columns = SimilarityColumns.sample(sets, self.n_bits, rng, threads)
                for _ in range(_ALTERNATIONS):
                    alternate(codes, columns, threads)
                advance(1)
        return codes.astype(np.float64)


def alternate(B: NDArray[np.int8], columns: SimilarityColumns, threads: int) -> None:
    """Set the sampled rows of `B` from the others, and then each other row to the sign of S B.

    S is 1 for a similar pair, and for the rest the negative weight that makes its mean zero.
    """
    similar, n_bits = columns.similar, B.shape[1]
    n_similar = int(np.count_nonzero(similar))
    weight = n_similar / max(similar.size - n_similar, 1)

    # Zeros leave the sampled rows out of the sums, which float32 holds exactly for a block.
    B[columns.rows] = 0
    SB, BB = np.zeros((len(columns.rows), n_bits)), np.zeros((n_bits, n_bits))
    for first in range(0, len(B), BLOCK_ROWS):
        block = B[first : first + BLOCK_ROWS].astype(np.float32)
        SB += similar[first : first + BLOCK_ROWS].astype(np.float32).T @ block
        BB += block.T @ block
    SB = (1 + weight) * SB - weight * B.sum(axis=0)
    sampled = _sampled_codes(np.where(similar[columns.rows], 1, -weight), SB, BB)
    signs, offset = sampled.astype(np.float32), weight / (1 + weight) * sampled.sum(axis=0)

    def vote(part: slice) -> None:
        votes = similar[part].astype(np.float32) @ signs - offset
        B[part] = np.where(np.abs(votes) < _TIE, B[part], np.sign(votes).astype(np.int8))

    map_slices(vote, len(B), BLOCK_ROWS, threads)
    B[columns.rows] = sampled


def _sampled_codes(S_sampled: Floats, SB: Floats, BB: Floats) -> Floats:
    """The sampled rows' codes. Each bit fits the residual of `n_bits * S` after the earlier bits.

    `S_sampled` is S between the sampled rows. Over the other rows, `SB` is S'B and `BB` B'B.
    """
    codes = np.empty_like(SB)
    n_bits = codes.shape[1]
    residual = n_bits * S_sampled
    for k in range(n_bits):
        codes[:, k] = solve_balanced_bit(-residual, codes[:, :k] @ BB[:k, k] - n_bits * SB[:, k])
        residual -= np.outer(codes[:, k], codes[:, k])
    return codes


def solve_balanced_bit(Q: Floats, p: Floats) -> Floats:
    """Signs b, of which half are 1, that make `b'Qb + p'b` small. Q is symmetric.

    In 0/1 variables, with one more that is always 1, this is x'Ax: the scatter of a cluster of
    points whose squared distances are a constant plus 2 A. Each point proposes the cluster of its
    nearest points, and the tightest wins. Only A is needed for that, not the points.
    """
    size = len(p)
    A = 2 * (Q - np.diag(Q.diagonal()))
    last = p / 2 - A.sum(axis=1) / 2
    distances = np.vstack([A, last])
    np.fill_diagonal(distances, -np.inf)
    nearest = np.argsort(distances, axis=1, kind="stable")[:, : size // 2]
    clusters = np.zeros_like(distances)
    np.put_along_axis(clusters, nearest, 1, axis=1)
    scatters = ((clusters @ A + 2 * last) * clusters).sum(axis=1)
    return np.asarray(2 * clusters[scatters.argmin()] - 1)
