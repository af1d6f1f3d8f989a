"""Map files, and write them atomically, so that a failure halfway leaves the old ones intact."""

import errno
import io
import mmap
import os
import stat
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass, field
from pathlib import Path
from typing import BinaryIO

StrPath = str | os.PathLike[str]
Contents = bytes | bytearray | mmap.mmap

_DISK_FULL_ERRORS = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


@dataclass
class _Staged:
    """Temporary files mapped to their targets, and the folders that were created for them."""

    files: dict[Path, Path] = field(default_factory=dict)
    folders: list[Path] = field(default_factory=list)

    def publish(self) -> None:
        try:
            self._rename()
        except (KeyboardInterrupt, SystemExit):
            self._rename()  # Some files are already replaced, so finish the rest.
            raise
        self.folders.clear()

    def discard(self) -> None:
        for temporary in self.files:
            with suppress(OSError):
                temporary.unlink()
        for folder in reversed(self.folders):
            with suppress(OSError):
                folder.rmdir()

    def _rename(self) -> None:
        for temporary, target in list(self.files.items()):
            if temporary.exists():
                temporary.replace(target)
                del self.files[temporary]


_staged: ContextVar[_Staged] = ContextVar("staged")


class _CheckedWriter(io.BufferedWriter):
    """Hides the file descriptor. NumPy and Pillow would write to it, and can miss a full disk."""

    def fileno(self) -> int:
        raise io.UnsupportedOperation("fileno")


def check_output(path: StrPath, inputs: Iterable[StrPath] = ()) -> None:
    """Raise if `path` is not writable or is one of the inputs. Call this before any long work."""
    target, real = Path(path), Path(os.path.realpath(path))
    if target.is_dir():
        raise ValueError(f"{path} is a folder. Give the output a file name.")
    if real.is_symlink():
        raise ValueError(f"Cannot write {path}: it is a loop of links. Give another name.")
    if not real.parent.is_dir():
        folder = real.parent if target.is_symlink() else target.parent
        raise ValueError(f"Cannot write {path}: the folder {folder} does not exist.")
    if (target.exists() and not os.access(target, os.W_OK)) or not (
        _is_stream(target) or os.access(real.parent, os.W_OK)
    ):
        raise ValueError(f"Cannot write {path}: permission denied. Choose another place.")
    if target.exists() and any(Path(p).exists() and target.samefile(p) for p in inputs):
        raise ValueError(f"{path} is also an input. Give the output another name.")


@contextmanager
def together() -> Iterator[None]:
    """Group the block's writes: all files are replaced when it ends, or none if it fails."""
    if _staged.get(None):
        yield
        return
    staged = _Staged()
    token = _staged.set(staged)
    try:
        yield
        staged.publish()
    finally:
        _staged.reset(token)
        staged.discard()


def make_folder(path: Path) -> None:
    """Create a folder and its parents inside a `together` block. A failure removes them again."""
    for folder in (*reversed(path.parents), path):
        if not folder.exists():
            _staged.get().folders.append(folder)
            folder.mkdir(exist_ok=True)


@contextmanager
def replacing(path: StrPath) -> Iterator[BinaryIO]:
    """Open a temporary file that replaces `path` once the block has succeeded."""
    check_output(path)
    try:
        if _is_stream(Path(path)):
            with _CheckedWriter(io.FileIO(path, "a")) as stream:
                yield stream
        else:
            with together(), _staging(Path(path).resolve()) as file:
                yield file
    except OSError as error:
        if error.errno in _DISK_FULL_ERRORS:
            error.filename = os.fspath(path)
        raise


def mapped(path: StrPath) -> Contents:
    """A file's contents, read on demand. A pipe or an empty file has no size, and is read now."""
    with Path(path).open("rb") as file:
        if not os.fstat(file.fileno()).st_size:
            return file.read()
        return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)


def write_bytes(path: StrPath, content: Contents) -> None:
    with replacing(path) as file:
        file.write(content)


@contextmanager
def _staging(target: Path) -> Iterator[BinaryIO]:
    temporary = target.with_name(f".{target.name[:40]}.{os.urandom(4).hex()}.tmp")
    _staged.get().files[temporary] = target
    with io.FileIO(temporary, "x") as raw, _CheckedWriter(raw) as file:
        if target.exists():
            temporary.chmod(stat.S_IMODE(target.stat().st_mode))
        yield file
        file.flush()
        os.fsync(raw.fileno())


def _is_stream(path: Path) -> bool:
    """Whether `path` is a pipe, a device or an open descriptor, which a rename cannot replace."""
    is_descriptor = path == Path("/dev/stdout") or path.parent == Path("/dev/fd")
    return path.exists() and (is_descriptor or not path.is_file())
