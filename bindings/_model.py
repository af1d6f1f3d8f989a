"""The public `Model` class, and `load`."""

import errno
import os
from functools import cache
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from halfhash import _files
from halfhash._files import StrPath, write_bytes
from halfhash._threads import map_slices, thread_count
from halfhash.bindings._format import file as model_file
from halfhash.bindings._format.limits import MAX_MODEL_BYTES, check_bits
from halfhash.bindings._format.magic import check_kind
from halfhash.bindings._format.spec import Spec
from halfhash.bindings._native.encoder import BLOCK_BYTES, Codes, Encoder, Rows
from halfhash.bindings._native.files import check_no_stray_bytes
from halfhash.bindings._native.kernels import cpu_mask
from halfhash.bindings._rows import as_rows, non_finite_error, warn_if_scale_differs

_BUNDLED = Path(_files.__file__).with_name("models")


class Model:
    """A list of hash functions, most useful first, run by the C runtime.

    Get one from `halfhash.train`, `halfhash.load` or `Model.from_bytes`. It is immutable,
    picklable and safe to share among threads.
    """

    __slots__ = ("__weakref__", "_blob", "_encoder", "_front_end", "_trained_range")
    _blob: bytes
    _encoder: Encoder
    _front_end: str | None
    # None if it is not known, or if the bits do not depend on the scale of the rows.
    _trained_range: tuple[float, float] | None

    def __init__(self) -> None:
        raise TypeError("Get a Model from halfhash.train, halfhash.load or Model.from_bytes.")

    @classmethod
    def from_bytes(cls, data: bytes | bytearray | memoryview) -> Self:
        """Open the contents of a .hhm file or an exported blob."""
        if not isinstance(data, bytes | bytearray | memoryview):
            raise TypeError(f"Expected bytes, not {type(data).__name__}. For a path, use load().")
        return cls._open(bytes(data), cpu_mask())

    @property
    def n_features(self) -> int:
        return self._encoder.n_features

    @property
    def n_bits(self) -> int:
        return self._encoder.n_bits

    @property
    def n_bytes(self) -> int:
        return self._encoder.n_bytes

    @property
    def fingerprint(self) -> int:
        """A 64-bit hash of everything that determines the bits. Store it beside your codes."""
        return self._encoder.fingerprint

    @property
    def kernel(self) -> str:
        """The instruction set that encodes here: "scalar", "avx2", "avx512" or "neon"."""
        return self._encoder.kernel

    def encode(
        self, X: ArrayLike | None, *, out: Codes | None = None, n_jobs: int | None = 1
    ) -> Codes:
        """Turn rows of features into packed codes.

        Parameters
        ----------
        X : array-like of shape (n, n_features) or (n_features,), or None for no rows
            uint8, int8, int16 and float32 rows are read in place. Other types are converted.
        out : uint8 array of the result's shape, optional
        n_jobs : int
            Threads for large inputs, or -1 for every core.

        Returns
        -------
        uint8 array of shape (n, n_bytes), or (n_bytes,) for a 1-D row
            Bit k is bit `k % 8` of byte `k // 8`.
        """
        encoder = self._encoder
        if type(X) is np.ndarray and out is None and n_jobs == 1:
            fast_codes = encoder.try_fast_encode(X)
            if fast_codes is not None:
                if self._trained_range:
                    warn_if_scale_differs(X, self._trained_range)
                return fast_codes
        rows = self._rows(X)
        shape = (len(rows), encoder.n_bytes) if rows.ndim == 2 else (encoder.n_bytes,)
        codes = np.empty(shape, np.uint8) if out is None else _checked_output(out, shape, rows)
        threads = 1 if n_jobs == 1 else thread_count(n_jobs)

        if rows.nbytes <= BLOCK_BYTES:
            finite = encoder.encode(rows, codes)
        else:
            step = BLOCK_BYTES // rows[0].nbytes
            finite = all(
                map_slices(lambda s: encoder.encode(rows[s], codes[s]), len(rows), step, threads)
            )
        if not finite:
            raise non_finite_error(int(np.isfinite(np.atleast_2d(rows)).all(axis=1).argmin()))
        if self._trained_range:
            warn_if_scale_differs(rows, self._trained_range)
        return codes

    def truncate(self, n_bits: int) -> Self:
        """The model of exactly the first `n_bits` bits, so stored codes can be cut to match.

        An autoencoder loses its decoder, which needs every bit.
        """
        check_bits(n_bits)
        if n_bits > self.n_bits:
            raise ValueError(
                f"Cannot keep {n_bits} bits of a model that has {self.n_bits}. Train a longer one."
            )
        if n_bits == self.n_bits:
            return self
        return self._from_spec(self._spec.take(np.arange(n_bits)))

    def to_bytes(self) -> bytes:
        """The contents of a .hhm file."""
        return self._blob

    def save(self, path: StrPath) -> None:
        """Write a .hhm file. If that fails, an older file at `path` stays whole."""
        write_bytes(path, self._blob)

    def __eq__(self, other: object) -> bool:
        return self._blob == other._blob if isinstance(other, Model) else NotImplemented

    def __hash__(self) -> int:
        return hash(self.fingerprint)

    def __reduce__(self) -> tuple[Any, ...]:
        # A pickle names only `halfhash.Model`, so that private modules can move.
        return type(self).from_bytes, (self._blob,)

    def __repr__(self) -> str:
        return (
            f"<halfhash.Model: {self.n_features} features to {self.n_bits} bits, "
            f"fingerprint {self.fingerprint:#018x}>"
        )

    @classmethod
    def _open(cls, blob: bytes, cpu: int) -> Self:
        model = object.__new__(cls)
        model._blob, model._encoder = blob, Encoder(blob, cpu)
        check_no_stray_bytes(len(blob) - model_file.stated_size(blob), "model")
        model._front_end = model_file.front_end(blob)
        model._trained_range = model_file.range_if_scale_dependent(blob)
        return model

    @classmethod
    def _from_spec(cls, spec: Spec) -> Self:
        return cls.from_bytes(model_file.serialise(spec))

    @property
    def _spec(self) -> Spec:
        return model_file.parse(self._blob)

    @property
    def _has_decoder(self) -> bool:
        return self._encoder.has_decoder

    def _with_kernel(self, name: str) -> Self:
        return self._open(self._blob, cpu_mask(name))

    def _encode_singly(self, X: ArrayLike) -> Codes:
        """Encode from a C loop with one call per row, for timing."""
        rows = np.atleast_2d(self._rows(X))
        codes = np.empty((len(rows), self.n_bytes), np.uint8)
        self._encoder.encode_singly(rows, codes)
        return codes

    def _rows(self, X: ArrayLike | None) -> Rows:
        n_features = self._encoder.n_features
        rows = as_rows(() if X is None else X)
        if 1 <= rows.ndim <= 2 and rows.shape[-1] == n_features:
            return rows
        self._refuse_unless_empty(rows.shape)
        return np.empty((0, n_features), np.uint8)

    def _refuse_unless_empty(self, shape: tuple[int, ...]) -> None:
        if shape in ((0,), (0, 0)):
            return
        n_features = self.n_features
        is_transposed = len(shape) == 2 and shape[0] == n_features
        raise ValueError(
            f"The features have shape {shape}, and the model takes rows of {n_features} "
            f"features: shape (n, {n_features}) or ({n_features},)."
            + (" If each column is one vector, transpose them." if is_transposed else "")
        )


Model.__module__ = "halfhash"


@cache
def bundled_names() -> tuple[str, ...]:
    return tuple(sorted(file.stem for file in _BUNDLED.glob("*.hhm")))


def load(path: StrPath) -> Model:
    """Open a .hhm file, an exported blob, or a bundled model.

    Those are "pixels-128" and "pixels-256" for `extract`, and "sift-64", "sift-128" and "sift-256".
    A bundled name means that model even if a file has the same name. For the file, give
    "./sift-64".
    """
    cpu = cpu_mask()
    bundled = bundled_names()
    source = _BUNDLED / f"{path}.hhm" if path in bundled else Path(path)
    if str(path).startswith(("sift", "pixels")) and not source.suffix and not source.exists():
        hint = f"No such file or bundled model (those are {', '.join(bundled)})"
        raise FileNotFoundError(errno.ENOENT, hint, str(path))
    with source.open("rb") as file:
        blob = file.read(MAX_MODEL_BYTES + 1)
    try:
        return Model._open(blob, cpu)
    except ValueError as error:
        check_kind(path, blob, "model")
        raise ValueError(f"{path}: {error}") from None


def as_model(model: Model | StrPath) -> Model:
    """The `model` argument of a public function that also takes a name or a path."""
    if isinstance(model, str | os.PathLike):
        return load(model)
    check_model(model)
    return model


def check_model(model: object) -> None:
    """Check the `model` argument of a public function."""
    if not isinstance(model, Model):
        raise TypeError(
            f"Expected a Model, not {type(model).__name__}. "
            "Pass the result of halfhash.train or halfhash.load, or an estimator's model_."
        )


def _checked_output(out: Codes, shape: tuple[int, ...], rows: Rows) -> Codes:
    if not isinstance(out, np.ndarray) or out.dtype != np.uint8:
        found = getattr(out, "dtype", type(out).__name__)
        raise TypeError(f"out must be a NumPy array of uint8, not {found}.")
    if out.shape != shape:
        raise ValueError(f"out has shape {out.shape}, and the codes need {shape}.")
    if not (out.flags.c_contiguous and out.flags.writeable):
        raise ValueError("out must be writable and C-contiguous, as from numpy.empty.")
    if np.may_share_memory(out, rows):
        raise ValueError("out overlaps the features. Give it memory of its own.")
    return out
