"""Write a folder of generated files, which may stand among the user's own."""

import hashlib
import os
from pathlib import Path

from halfhash._files import StrPath, make_folder, together, write_bytes

# Lists what earlier exports wrote, as sha256sum would, to tell it from the user's files and edits.
_RECORD = ".halfhash-files"


def write_folder(path: StrPath, files: dict[str, bytes], prune: str | None = None) -> None:
    """Write `files`, whose keys are relative paths, once every one of them has been staged.

    It replaces only what it wrote before and nobody has changed since. Such files are deleted if
    they lie in the subfolder `prune` and are not among `files`. Nothing else is deleted.
    """
    folder = Path(path)
    written = _read_record(folder / _RECORD)
    for relative, content in files.items():
        check_folder((folder / relative).parent)
        _check_replaceable(folder / relative, {written.get(relative), _digest(content)})
        written[relative] = _digest(content)
    outdated = [
        file
        for file in (sorted((folder / prune).rglob("*")) if prune else [])
        if (relative := file.relative_to(folder).as_posix()) not in files
        and _has_digest(file, {written.get(relative)})
    ]
    for file in outdated:
        del written[file.relative_to(folder).as_posix()]
    record = "".join(f"{digest}  {relative}\n" for relative, digest in sorted(written.items()))

    with together():
        for relative, content in {**files, _RECORD: record.encode()}.items():
            make_folder((folder / relative).parent)
            write_bytes(folder / relative, content)
    for file in outdated:
        file.unlink()


def check_folder(folder: Path) -> None:
    """Refuse a folder that can be neither written nor made."""
    nearest = next(p for p in (folder, *folder.absolute().parents) if os.path.lexists(p))
    if not nearest.is_dir():
        raise ValueError(f"{nearest} is not a folder, and one is needed. Choose another place.")
    if not os.access(nearest, os.W_OK):
        raise ValueError(f"Cannot write {folder}: permission denied. Choose another place.")


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _read_record(path: Path) -> dict[str, str]:
    lines = path.read_text("utf-8", "replace").splitlines() if path.is_file() else []
    return {relative: digest for digest, _, relative in (line.partition("  ") for line in lines)}


def _has_digest(path: Path, digests: set[str | None]) -> bool:
    return path.is_file() and _digest(path.read_bytes()) in digests


def _check_replaceable(path: Path, digests: set[str | None]) -> None:
    if os.path.lexists(path) and not _has_digest(path, digests):
        raise ValueError(
            f"{path} exists, and halfhash did not write it or it has been edited since. "
            "Move it away, or choose another folder."
        )
