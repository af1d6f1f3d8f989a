"""What the handles of an index and a gallery share. Their C calls differ only in name."""

from collections.abc import Callable
from typing import Any, ClassVar, Self

import numpy as np

from halfhash._files import Contents
from halfhash.bindings._format.file import stated_size
from halfhash.bindings._native.encoder import BYTES, check_status
from halfhash.bindings._native.files import check_file, check_no_stray_bytes
from halfhash.bindings._native.runtime import ffi, lib


def memory(size: int) -> Any:
    """Unlike ffi.new, this touches no page before the runtime does."""
    return ffi.from_buffer(BYTES, np.empty(size, np.uint8))


class Handle:
    """Keeps alive the memory and the file that the C structure points into."""

    kind: ClassVar[str]

    def __init__(
        self, size: int, prepare: Callable[..., int], file: Contents | None = None
    ) -> None:
        self.file = file
        self._memory = memory(size)
        handle = ffi.new(f"halfhash_{self.kind} **")
        check_file(prepare(handle, self._memory, size), self.kind)
        self._handle = handle[0]
        self.settings = ffi.new(f"halfhash_{self.kind}_settings *")
        check_status(self._c("get_settings")(self._handle, self.settings))

    @classmethod
    def create(cls, fields: tuple[Any, ...], cpu: int) -> Self:
        settings = ffi.new(f"halfhash_{cls.kind}_settings *", fields)
        size = cls._c("create_size")(settings, cpu)
        return cls(size, lambda *out: cls._c("create")(*out, settings, cpu))

    @classmethod
    def open(cls, file: Contents, cpu: int) -> Self:
        arguments = ffi.from_buffer(BYTES, file), len(file), cpu
        size = cls._c("open_size")(*arguments)
        opened = cls(size, lambda *out: cls._c("open")(*out, *arguments), file)
        used = getattr(lib, f"glue_{cls.kind}_file_size")(opened._handle)
        check_no_stray_bytes(len(file) - used, cls.kind)
        return opened

    def copy(self, *room: int) -> Self:
        size = self._c("copy_size")(self._handle, *room)
        if not size:
            raise MemoryError(f"The {self.kind} has grown too large for this process.")
        return type(self)(size, lambda *out: self._c("copy")(*out, self._handle, *room))

    def __len__(self) -> int:
        return int(self._c("count")(self._handle))

    def model_blob(self) -> bytes | None:
        if not (model := self.settings.model):
            return None
        return bytes(ffi.buffer(model.header, stated_size(ffi.buffer(model.header, 24)[:])))

    def check(self) -> None:
        check_file(self._c("check")(self._handle), self.kind)

    def merge(self, other: Self) -> None:
        check_file(self._c("merge")(self._handle, other._handle), self.kind)

    def sort(self) -> int:
        """Put the rows in the order of a file, which is the quickest to search. Return its size."""
        size = ffi.new("size_t *")
        self._c("save")(self._handle, ffi.NULL, 0, size)
        return int(size[0])

    def contents(self) -> Contents:
        if self.file is not None:
            return self.file
        file, size = bytearray(self.sort()), ffi.new("size_t *")
        check_status(self._c("save")(self._handle, ffi.from_buffer(BYTES, file), len(file), size))
        return file

    @classmethod
    def _c(cls, call: str) -> Any:
        return getattr(lib, f"halfhash_{cls.kind}_{call}")
