"""The candidates of a `-jsd` method: the method's own bits, followed by random projections."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from halfhash._progress import task
from halfhash._threads import map_slices
from halfhash.bindings import MAX_BITS, Indices, LinearBits, Model, Rows, Spec
from halfhash.trainer._linalg.hyperplanes import Hyperplanes
from halfhash.trainer._selection.candidates import PackedBits
from halfhash.trainer._selection.jsd_loop import LANES

_BATCH_WEIGHTS = 1 << 21
_BLOCK_ROWS = 1_024


class CandidatePool:
    """Projections are drawn in batches, each from its own seed, to hold one batch at a time."""

    def __init__(
        self, own: Spec, linear: Hyperplanes, n_random: int, rng: np.random.Generator
    ) -> None:
        self._own, self._linear = replace(own, training={}), linear
        self._count = own.n_bits + int(n_random)
        size = min(MAX_BITS, _BATCH_WEIGHTS // own.n_features)
        self._starts = range(own.n_bits, self._count, size)
        self._seed = int(rng.integers(2**63))

    def candidates(self, X: Rows, threads: int) -> PackedBits:
        """Every candidate's bit for every row, as the runtime gives it from the stored weights."""
        bits = np.zeros((len(X), (self._count // LANES + 2) * LANES // 8), np.uint8)
        with task("Projecting", self._count) as advance:
            _write_codes(self._own, X, bits, 0, threads)
            advance(self._own.n_bits)
            for start in self._starts:
                batch = self._batch(start)
                _write_codes(Spec.of(X.shape[1], batch), X, bits, start, threads)
                advance(len(batch))
        return PackedBits(bits, self._count)

    def take(self, chosen: Indices) -> Spec:
        """The model of the chosen candidates, in their order."""
        own = self._own
        drawn = np.sort(chosen[chosen >= own.n_bits])
        if not len(drawn):
            return own.take(chosen)
        parts = [group for group in own.groups if isinstance(group, LinearBits)]
        for start in self._starts:
            members = drawn[(start <= drawn) & (drawn < start + self._starts.step)]
            if len(members):
                parts.append(self._batch(start).take(members - start))
        linear = LinearBits(
            np.concatenate([part.weights for part in parts]),
            np.concatenate([part.bias for part in parts]),
        )
        others = (group for group in own.groups if not isinstance(group, LinearBits))
        order = np.concatenate([own.order, Spec.of(own.n_features, linear).order[: len(drawn)]])
        places = np.where(chosen < own.n_bits, chosen, own.n_bits + np.searchsorted(drawn, chosen))
        return Spec(own.n_features, (*others, linear), order).take(places)

    def _batch(self, start: int) -> LinearBits:
        count = min(self._starts.step, self._count - start)
        return self._linear.random_bits(count, np.random.default_rng([self._seed, start]))


def _write_codes(spec: Spec, X: Rows, bits: NDArray[np.uint8], start: int, threads: int) -> None:
    """Put the codes of `X` into the zeros of `bits` from bit `start`. It needs one spare byte."""
    model = Model._from_spec(spec)
    first, shift = divmod(start, 8)

    def write(part: slice) -> None:
        codes = model.encode(X[part])
        target = bits[part, first : first + model.n_bytes + 1]
        target[:, :-1] |= codes << shift
        if shift:
            target[:, 1:] |= codes >> (8 - shift)

    map_slices(write, len(X), _BLOCK_ROWS, threads)
