"""Greedy selection of bits by Jensen-Shannon divergence (Algorithm 1 of the JSD paper)."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from halfhash._progress import task
from halfhash.bindings import Indices
from halfhash.trainer._labels.labels import Labels
from halfhash.trainer._parameters import sample_rows
from halfhash.trainer._selection import jsd_loop
from halfhash.trainer._selection.candidates import Candidates
from halfhash.trainer._selection.entropy import Cells, split_entropies

# Enough rows to measure a correlation to about 0.02.
_REDUNDANCY_ROWS = 2_048


@dataclass(frozen=True, eq=False)
class Selection:
    """The chosen candidates in order, and their entries in the training record."""

    chosen: Indices
    # How many bits Algorithm 1 chose for a gain above zero.
    n_greedy_bits: int
    # After each bit: equation 4, and the bound (H(label) - JSD) / 2. Logarithms are to base 2.
    jsd: list[float]
    bayes_error_bound: list[float]

    def record(self) -> dict[str, object]:
        per_bit = {"jsd": self.jsd, "bayes_error_bound": self.bayes_error_bound}
        return {"n_greedy_bits": self.n_greedy_bits, "per_bit": per_bit}


def select_by_jsd(
    candidates: Candidates,
    labels: Labels,
    n_bits: int,
    *,
    min_cell_share: float,
    rng: np.random.Generator,
    threads: int,
) -> Selection:
    """Take `n_bits` different candidates, each the one that raises the code's JSD most.

    Cells with less than `min_cell_share` of the labels are ignored. `_TieBreaker` decides among
    candidates with equal gains. All gains are zero once no cell can be split usefully.
    """
    if n_bits > len(candidates):
        raise ValueError(
            f"{n_bits:,} bits cannot be chosen from {len(candidates):,} candidates. "
            "Raise n_candidates or use fewer bits."
        )
    cells = Cells.single(labels.rows, labels.classes)
    n_labels = len(cells.rows)
    entropies = [cells.entropy() / n_labels]
    chosen: list[int] = []
    n_greedy_bits = 0
    with task("Choosing bits", n_bits) as advance:
        gains = candidates.gains(cells.scorer(), threads)
        tie_breaker = _TieBreaker(candidates, gains, rng, threads)
        for bit in range(n_bits):
            if bit:
                scorer = cells.scorer(min_size=min_cell_share * n_labels)
                gains = candidates.gains(scorer, threads) if scorer.n_rows else np.zeros_like(gains)
            gains = np.maximum(gains, 0)
            gains[chosen] = -1
            best_gain = gains.max()
            n_greedy_bits += bool(best_gain > 0)
            chosen.append(tie_breaker.choose(np.flatnonzero(gains == best_gain)))
            cells = cells.split(candidates.bit(chosen[-1], cells.rows))
            entropies.append(cells.entropy() / n_labels)
            advance(1)
    # Rounding hides the last digit of log2, which differs between CPUs.
    return Selection(
        np.array(chosen, np.intp),
        n_greedy_bits,
        jsd=[round(abs(entropies[0] - remaining), 9) for remaining in entropies[1:]],
        bayes_error_bound=[round(remaining / 2, 9) for remaining in entropies[1:]],
    )


class _TieBreaker:
    """Ranks candidates by their relevance to the labels, divided by their redundancy.

    The score of c is I(c; label) / (1 + sum of I(c; b) / H(c | b) over the chosen bits b). It is
    zero for a constant bit, and nearly zero for a copy or the complement of a chosen bit.
    """

    def __init__(
        self,
        candidates: Candidates,
        relevance: NDArray[np.int64],
        rng: np.random.Generator,
        threads: int,
    ) -> None:
        self._candidates, self._threads = candidates, threads
        self._rows = sample_rows(candidates.n_rows, _REDUNDANCY_ROWS, rng)
        self._ones = self._count(self._rows)
        self._entropy = split_entropies(len(self._rows)).take(self._ones)
        # The second term is below 1. It orders bits of zero relevance by their balance.
        self._relevance = np.maximum(relevance, 0) + self._entropy / (self._entropy.max() + 1)
        self._redundancy = np.ones(len(candidates))

    def choose(self, tied: Indices) -> int:
        best = int(tied[np.argmax((self._relevance / self._redundancy)[tied])])
        remaining = self._entropy_given(self._candidates.bit(best, self._rows))
        self._redundancy += np.maximum(self._entropy - remaining, 0) / np.maximum(remaining, 1)
        return best

    def _entropy_given(self, bit: NDArray[np.bool_]) -> NDArray[np.int64]:
        """Each candidate's entropy given `bit`. The larger side's counts come by subtraction."""
        fewer, more = sorted([self._rows[bit], self._rows[~bit]], key=len)
        ones = self._count(fewer)
        rest = self._ones - ones
        return split_entropies(len(fewer)).take(ones) + split_entropies(len(more)).take(rest)

    def _count(self, rows: Indices) -> NDArray[np.int64]:
        return self._candidates.gains(jsd_loop.Counter(rows, jsd_loop.best_isa()), self._threads)
