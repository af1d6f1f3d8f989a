"""The library for Arduino and PlatformIO."""

import re

import numpy as np
from numpy.typing import NDArray

from halfhash._files import StrPath
from halfhash.bindings import Model
from halfhash.export._blob import takes_pixels
from halfhash.export._contents import Contents, kind_of
from halfhash.export._folders import write_folder
from halfhash.export._forms.amalgamation import amalgamate
from halfhash.export._forms.names import check_arduino_name
from halfhash.export._forms.single_files import INPUT_TYPES, header_of
from halfhash.export._runtime import joined_header, joined_source, modules_for, with_prefix
from halfhash.export._templates import render

_ON_AVR = {"strerror", "cpu_features", "search_kernel", "knn", "within", "match"} | {
    f"encode_{suffix}" for suffix in INPUT_TYPES
}


def write_arduino(held: Model | Contents, path: StrPath, name: str, url: str | None) -> None:
    url = "" if url is None else _check_url(url)
    check_arduino_name(name)
    model, kind = held if isinstance(held, Model) else held.model, kind_of(held)
    pixels = model is not None and takes_pixels(model._spec)
    values: dict[str, object] = {"name": name, "NAME": name.upper()}
    if isinstance(held, Model):
        values["known"] = _example_codes(held)
        sketches = ["Keypoints", "Match"] if pixels else ["Match"]
    else:
        values |= held.values
        sketches = ["Recognise" if kind == "gallery" else "Search"]
    values |= {
        "kind": kind,
        "model": model,
        "takes_pixels": pixels,
        "sketches": sketches,
        "url": url,
    }
    files = {f"src/{file}": content for file, content in _sources(held, name).items()}
    for file in "library.properties", "library.json", "README.md":
        files[file] = render(f"arduino/{file}.j2", **values)
    for sketch in sketches:
        files[f"examples/{sketch}/{sketch}.ino"] = render(f"arduino/{sketch}.ino.j2", **values)
    write_folder(path, files)


def _sources(held: Model | Contents, name: str) -> dict[str, bytes]:
    """Every file of src/ is compiled, whatever the board."""

    def part(template: str, **values: object) -> bytes:
        return with_prefix(render(f"arduino/{template}.j2", **values), name)

    code = amalgamate(held, name)
    code[f"{name}.c"] = b"#ifndef __AVR__\n" + code[f"{name}.c"] + b"#endif\n"
    code[f"{name}.h"] += part("flash.h")
    code[f"{name}_flash.c"] = part("flash.c")
    if isinstance(held, Contents):
        code[f"{name}.h"] = part("not_avr.h", kind=held.kind) + code[f"{name}.h"]
        return code
    declared = joined_header(modules_for(held._spec))
    calls = re.findall(r"^HALFHASH_API .*?halfhash_(\w+)\(", declared, re.MULTILINE)
    code[f"{name}.h"] += part("avr.h", absent=[call for call in calls if call not in _ON_AVR])
    code[f"{name}_avr.c"] = part(
        "avr.c",
        runtime=joined_source(name, ["core", "search"]),
        half_only=True,
        header=header_of(held, "halfhash_flash").decode(),
        input_types=INPUT_TYPES,
    )
    return code


def _check_url(url: str) -> str:
    if not isinstance(url, str):
        raise TypeError(f"The URL must be a string, not {url!r}.")
    if not re.fullmatch(r"https?://[\w.~:/?#\[\]@!$&'()*+,;=%-]+", url, re.ASCII):
        raise ValueError(
            f"The URL {url!r} is not valid. It must start with https:// or http://, with any "
            "space or other special character percent-encoded."
        )
    return url


def _example_codes(model: Model) -> NDArray[np.uint8]:
    """The codes of the three rows that the example sketch makes up."""
    rows = np.outer(37 + 54 * np.arange(3), np.arange(model.n_features))
    return model.encode(rows.astype(np.uint8))
