"""Describe a model's inputs, bits and training record."""

from dataclasses import dataclass, replace
from typing import Any

from numpy.typing import ArrayLike

from halfhash.bindings import Bits, HalfBits, KernelBits, Model, SineBits, bit_balance, check_model
from halfhash.export import blob_of


@dataclass(frozen=True)
class Kind:
    """A model's bits of one kind. A field is None where the kind has no such thing."""

    name: str
    n_bits: int
    weight_type: str | None = None
    n_factors: int | None = None
    n_anchors: int | None = None
    gamma: float | None = None


@dataclass(frozen=True)
class Summary:
    """What `halfhash inspect` shows.

    Attributes
    ----------
    n_features, n_bits, n_bytes, fingerprint, kernel
        As on the model.
    model_bytes
        The size of the exported blob.
    kinds
        For each kind of bit in use, its `name` and `n_bits`. All but "half" have a `weight_type`,
        "sine" has `n_factors`, and "kernel" has `n_anchors` and `gamma`.
    value_range
        The least and the greatest training value, if known.
    training
        The training record, whose keys depend on the method. A blob's is empty.
    n_bits_from_method
        For `lsh-jsd` and similar methods, how many bits are learned and not random projections.
    balance, stuck_bits
        Each bit's share of ones, and the bits whose share is 0 or 1. None for a blob with no `X`.
    front_end
        "pixels" for a model that `halfhash.extract` takes, and None for one of other rows.
    has_decoder
        Whether the model holds an autoencoder's decoder, which an index uses.
    """

    n_features: int
    n_bits: int
    n_bytes: int
    fingerprint: int
    kernel: str
    model_bytes: int
    kinds: tuple[Kind, ...]
    value_range: tuple[float, float] | None
    training: dict[str, Any]
    n_bits_from_method: int | None
    balance: tuple[float, ...] | None
    stuck_bits: tuple[int, ...] | None
    front_end: str | None = None
    has_decoder: bool = False


def summary(model: Model, X: ArrayLike | None = None) -> Summary:
    """Describe `model`, with its bits' balance on the rows `X`, or else on the training rows.

    Examples
    --------
    >>> summary(halfhash.load("sift-256")).training["method"]
    'half-rank'
    >>> summary(model, X_test).stuck_bits
    """
    check_model(model)
    spec = model._spec
    per_bit = spec.training.get("per_bit", {})
    balance = per_bit.get("balance") if X is None else bit_balance(model, X).tolist()
    return Summary(
        n_features=model.n_features,
        n_bits=model.n_bits,
        n_bytes=model.n_bytes,
        fingerprint=model.fingerprint,
        kernel=model.kernel,
        model_bytes=blob_of(spec).size,
        kinds=tuple(map(_kind, spec.groups)),
        value_range=spec.value_range,
        training=dict(spec.training),
        # Counted again, since the model may have been truncated after training.
        n_bits_from_method=sum(per_bit["from_method"]) if "from_method" in per_bit else None,
        balance=balance and tuple(balance),
        stuck_bits=balance and tuple(bit for bit, share in enumerate(balance) if share in (0, 1)),
        front_end=spec.front_end,
        has_decoder=model._has_decoder,
    )


def _kind(group: Bits) -> Kind:
    if isinstance(group, HalfBits):
        return Kind(group.name, len(group))
    kind = Kind(group.name, len(group), group.weights.dtype.name)
    if isinstance(group, SineBits):
        return replace(kind, n_factors=group.bias.shape[1])
    if isinstance(group, KernelBits):
        return replace(kind, n_anchors=len(group.anchors), gamma=group.gamma)
    return kind
