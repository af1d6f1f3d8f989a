"""A model's contents as arrays: what trainers build and exporters read."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from halfhash.bindings._format.kinds import KINDS, Bits, Indices

# The front end that `extract` runs.
PIXELS = "pixels"


@dataclass(frozen=True, eq=False)
class Spec:
    """One group of bits for each kind in use, and the order in which they make up the code."""

    n_features: int
    groups: tuple[Bits, ...]
    # The kind of each bit of the code, as an index into KINDS. A group's bits keep their order.
    order: NDArray[np.uint8]
    value_range: tuple[float, float] | None = None
    # Plain JSON values. Each list in training["per_bit"] has one entry for each bit.
    training: Mapping[str, Any] = field(default_factory=dict)
    # What makes the rows from an image, if the runtime does.
    front_end: str | None = None
    # The payload of an autoencoder's decoder section.
    decoder: bytes | None = None

    @classmethod
    def of(cls, n_features: int, *groups: Bits, **fields: Any) -> Self:
        """The bits of `groups`, one group after another. Each is of a different kind."""
        kinds = np.array([KINDS.index(type(group)) for group in groups], np.uint8)
        return cls(n_features, groups, np.repeat(kinds, [len(g) for g in groups]), **fields)

    @property
    def n_bits(self) -> int:
        return len(self.order)

    def positions(self, group: Bits) -> Indices:
        """The positions of the bits of `group` in the code."""
        return np.flatnonzero(self.order == KINDS.index(type(group)))

    def take(self, bits: ArrayLike) -> Self:
        """The model whose code is the given bits of this one's, in the given order.

        It has no decoder, because that was fitted to all the bits together.
        """
        chosen = np.asarray(bits, np.intp)
        groups = []
        for group in self.groups:
            positions = self.positions(group)
            members = chosen[np.isin(chosen, positions)]
            if len(members):
                groups.append(group.take(np.searchsorted(positions, members)))
        training = dict(self.training)
        if "per_bit" in training:
            training["per_bit"] = {
                name: [values[bit] for bit in chosen]
                for name, values in training["per_bit"].items()
            }
        order = self.order[chosen]
        return replace(self, groups=tuple(groups), order=order, training=training, decoder=None)
