"""OpenCV's FileStorage, as YAML, XML or JSON, gzipped or not."""

import gzip
import math
import zlib
from collections.abc import Iterator
from functools import partial
from itertools import count, takewhile
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from halfhash._extras import require
from halfhash.data._formats.arrays import Entry, Rows, open_entry
from halfhash.data._formats.errors import format_shape, translate_errors
from halfhash.data._formats.opencv_lists import Place, parse_list

SUFFIXES = (".yml", ".yaml", ".xml", ".json")

# OpenCV counts from a list's start to each item. Up to here, a walk takes some milliseconds.
_MAX_WALKED = 2_000


def read(file: Path, key: str | None) -> NDArray[Any]:
    is_gzipped = file.suffix.lower() == ".gz"
    if is_gzipped and Path(file.stem).suffix.lower() not in SUFFIXES:
        raise ValueError("only text formats are read from .gz. Unpack it with gunzip.")
    cv2 = require("cv2")
    errors = cv2.error, SystemError, OSError, EOFError, zlib.error, UnicodeError, RecursionError
    with translate_errors("an OpenCV FileStorage file", *errors):
        # Python opens the file, because OpenCV cannot open a non-ASCII path on Windows.
        content = gzip.decompress(file.read_bytes()) if is_gzipped else file.read_bytes()
        if b"\0" in content:
            raise OSError("it is not UTF-8 text")
        storage = cv2.FileStorage()
        text = content.decode("utf-8-sig", "replace")
        if text.lstrip().startswith("["):
            raise ValueError(
                "it is a bare list, and this extension is read as OpenCV's FileStorage. "
                'Put the list in an object, as {"rows": [...]}, or save it as .npy.'
            )
        if not storage.open(text + "\n", cv2.FILE_STORAGE_READ | cv2.FILE_STORAGE_MEMORY):
            raise OSError("OpenCV finds nothing in it")
        return open_entry(file, key, _all_entries(storage, text, key or ""))[:]


def _all_entries(storage: Any, text: str, key: str) -> dict[str, Entry]:
    """Walk every root, since each append to a YAML file adds one. Names may repeat."""
    entries: dict[str, Entry] = {}
    roots = takewhile(lambda node: not node.empty(), map(storage.root, count()))
    for number, root in enumerate(roots):
        for name, entry in _entries(root, (number,), text, key):
            twice = f"it has several arrays named {name!r}. Write each under a name of its own."
            entries[name] = Entry.unreadable(twice, entry.shape) if name in entries else entry
    return entries


def _entries(node: Any, place: Place, text: str, key: str) -> Iterator[tuple[str, Entry]]:
    name = "/".join(map(str, place[1:]))
    if node.isMap():
        names = node.keys()
        if {"dt", "data"} <= set(names):
            sizes = [node.getNode("rows"), node.getNode("cols")]
            sizes = _items(node.getNode("sizes")) if "sizes" in names else sizes
            shape = tuple(int(size.real()) if size.isInt() else -1 for size in sizes)
            yield name, Entry(shape, partial(_matrix, node, shape))
            return
        for child in names:
            yield from _entries(node.getNode(child), (*place, child), text, key)
    elif node.isSeq() and node.size():
        if node.at(0).isMap():
            asked = key.removeprefix(f"{name}/").partition("/")[0]
            for number in range(node.size()):
                if number < _MAX_WALKED or str(number) == asked:
                    yield from _entries(node.at(number), (*place, number), text, key)
        else:
            inner = (node.at(0).size(),) if node.at(0).isSeq() else ()
            shape = (node.size(), *inner)
            yield name, Entry(shape, partial(_list, node, shape, place, text))


def _items(node: Any) -> list[Any]:
    """XML does not tell a list of one from a single value."""
    return [node.at(number) for number in range(node.size())] if node.isSeq() else [node]


def _matrix(node: Any, shape: tuple[int, ...]) -> Rows:
    """Check the number of values first, since OpenCV allocates whatever the header claims."""
    digits = node.getNode("dt").string()[:-1]
    channels = int(digits) if digits.isdecimal() else 1
    present = node.getNode("data").size()
    if min(shape, default=-1) < 0 or math.prod(shape) * channels != present:
        raise ValueError(
            f"its matrix claims {format_shape(shape)} values, and has {present:,}. "
            "Write or copy it again."
        )
    return Rows.of(node.mat() if present else np.empty(shape, np.float32))


def _list(node: Any, shape: tuple[int, ...], place: Place, text: str) -> Rows:
    def value(item: Any) -> Any:
        if item.isSeq():
            return [value(inner) for inner in _items(item)]
        if item.isString():
            return item.string()
        if not (item.isInt() or item.isReal()):
            raise ValueError
        return int(item.real()) if item.isInt() else item.real()

    try:
        parsed = np.array(parse_list(text, place) if max(shape) > _MAX_WALKED else [])
        return Rows.of(parsed if parsed.shape == shape else np.array(value(node)))
    except ValueError:
        raise ValueError("its list has gaps or rows of unequal length. Save a matrix.") from None
