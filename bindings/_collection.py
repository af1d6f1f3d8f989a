"""What `Index` and `Gallery` share: their file, and their lock."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Generic, Self, TypeVar

from halfhash._files import Contents, StrPath, mapped, write_bytes
from halfhash._threads import SharedLock
from halfhash.bindings._format.magic import check_kind
from halfhash.bindings._model import Model
from halfhash.bindings._native.handle import Handle
from halfhash.bindings._native.kernels import cpu_mask

Native = TypeVar("Native", bound=Handle)


class Collection(Generic[Native]):
    __slots__ = ("__weakref__", "_lock", "_model", "_native")
    _native_type: type[Native]

    def __init__(self, native: Native, model: Model | None) -> None:
        self._native, self._model, self._lock = native, model, SharedLock()

    @classmethod
    def load(cls, path: StrPath) -> Self:
        """Map a saved file. It is read only as it is needed, and `check` reads all of it."""
        contents = mapped(path)
        check_kind(path, contents, cls._native_type.kind)
        try:
            return cls._open(contents)
        except ValueError as error:
            raise ValueError(f"{path}: {error}") from None

    @classmethod
    def from_bytes(cls, data: bytes | bytearray | memoryview) -> Self:
        """Open and check the contents of a saved file."""
        if not isinstance(data, bytes | bytearray | memoryview):
            raise TypeError(f"Expected bytes, not {type(data).__name__}. For a path, use load().")
        opened = cls._open(bytes(data))
        opened.check()
        return opened

    def __len__(self) -> int:
        with self._lock:
            return len(self._native)

    def check(self) -> None:
        """Read the whole of a loaded file, and raise ValueError if it is damaged."""
        with self._lock:
            self._native.check()

    def to_bytes(self) -> bytes:
        """The contents of the file that `save` writes."""
        return bytes(self._contents())

    def save(self, path: StrPath) -> None:
        """Write a file. If that fails, an older file at `path` stays whole."""
        write_bytes(path, self._contents())

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self).from_bytes, (self.to_bytes(),)

    @classmethod
    def _open(cls, contents: Contents) -> Self:
        native = cls._native_type.open(contents, cpu_mask())
        blob = native.model_blob()
        opened = object.__new__(cls)
        Collection.__init__(opened, native, Model.from_bytes(blob) if blob else None)
        return opened

    @property
    def _kind(self) -> str:
        """What another must share, to be merged with this one."""
        raise NotImplementedError

    @contextmanager
    def _merging(self, other: Self) -> Iterator[None]:
        if not isinstance(other, Collection) or other._native_type is not self._native_type:
            raise TypeError(f"Expected another {type(self).__name__}, not {type(other).__name__}.")
        if other._kind != self._kind:
            raise ValueError(
                f"The other {self._native.kind} has {other._kind}, and this one has {self._kind}. "
                "To merge them, build both alike."
            )
        # In a fixed order, so that two opposite merges cannot wait for each other.
        first, second = sorted((self, other), key=id)
        with first._lock.alone(), second._lock.alone():
            yield

    def _contents(self) -> Contents:
        with self._lock.alone():
            self._native.check()  # A damaged file must not replace a sound one.
            return self._native.contents()
