"""Tell halfhash's kinds of file apart by their first bytes."""

from pathlib import Path

from halfhash._files import Contents, StrPath

_MAGIC_BYTES = 4
_KIND_OF = {b"\x89HHM": "model", b"\x89HHI": "index", b"\x89HHG": "gallery"}
_SUFFIXES = {
    "model": ("", ".hhm", ".bin"),
    "index": ("", ".hhi", ".bin"),
    "gallery": ("", ".hhg", ".bin"),
    "header": ("", ".h", ".hpp"),
}


def kind_of_file(path: StrPath) -> str | None:
    """None for any other file, and for a stream, whose bytes could not be read again."""
    if not Path(path).is_file():
        return None
    with Path(path).open("rb") as file:
        return _KIND_OF.get(file.read(_MAGIC_BYTES))


def check_replaces_own_kind(path: StrPath, kind: str) -> None:
    """Refuse an output that would replace anything but its own kind, or a file named as one.

    `kind` may also be "header", which starts with a comment.
    """
    if not Path(path).is_file():
        return
    with Path(path).open("rb") as file:
        start = file.read(_MAGIC_BYTES)
    found = "header" if start.startswith(b"/*") else _KIND_OF.get(start)
    if start and found != kind and (found or Path(path).suffix not in _SUFFIXES[kind]):
        what = with_article(found) if found else f"not {with_article(kind)}"
        raise ValueError(
            f"{path} exists and is {what}, so it was kept. Give the output another name."
        )


def check_kind(path: StrPath, contents: Contents, needed: str) -> None:
    """Refuse a file of halfhash's that is of another kind."""
    found = _KIND_OF.get(bytes(contents[:_MAGIC_BYTES]), needed)
    if found != needed:
        raise ValueError(
            f"{path} is {with_article(found)}, and {with_article(needed)} is needed here."
        ) from None


def with_article(kind: str) -> str:
    return f"{'an' if kind[0] in 'aeiou' else 'a'} {kind}"
