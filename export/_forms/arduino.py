"""The library for Arduino and PlatformIO."""

import re

import numpy as np
from numpy.typing import NDArray

from halfhash._files import StrPath
from halfhash.bindings import Model
from halfhash.export._folders import write_folder
from halfhash.export._forms.amalgamation import amalgamate
from halfhash.export._forms.names import check_arduino_name
from halfhash.export._forms.packages import render_files
from halfhash.export._forms.single_files import INPUT_TYPES, header_of
from halfhash.export._runtime import joined_source, with_prefix
from halfhash.export._templates import render


def write_arduino(model: Model, path: StrPath, name: str, url: str | None) -> None:
    check_arduino_name(name)
    url = "" if url is None else _check_url(url)
    code = amalgamate(model, name)
    avr = render(
        "arduino/avr.c.j2",
        runtime=joined_source(name, ["core", "search"]),
        half_only=True,
        header=header_of(model, "halfhash_flash").decode(),
        input_types=INPUT_TYPES,
    )
    # Every file of src/ is compiled, whatever the board.
    code[f"{name}_avr.c"] = with_prefix(avr, name)
    code[f"{name}.c"] = b"#ifndef __AVR__\n" + code[f"{name}.c"] + b"#endif\n"
    code[f"{name}_flash.c"] = with_prefix(render("arduino/flash.c.j2"), name)
    code[f"{name}.h"] += with_prefix(render("arduino/flash.h.j2"), name)
    paths = ["library.properties", "library.json", "README.md", "examples/Match/Match.ino"]
    files = render_files("arduino", paths, model, name, url=url, known=_example_codes(model))
    write_folder(path, files | {f"src/{file}": content for file, content in code.items()})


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
