"""The forms of export. `write` and the command line both read this table."""

from typing import NamedTuple


class Form(NamedTuple):
    summary: str
    # The module here whose `write_FORM` takes a `Model` or `Contents`, the path and a checked name.
    # It is imported on use, so that the command line's help stays quick.
    module: str
    is_folder: bool = True
    wrong_suffixes: tuple[str, ...] = (".c", ".h", ".zip", ".aar")  # of another kind of output
    option: str | None = None  # the keyword of `write` that is its fourth argument
    rows_only: str | None = None  # The part of it, if any, that cannot extract keypoints.


FORMS = {
    "header": Form(
        "one C file that needs no runtime",
        "single_files",
        False,
        (".hhm", ".bin"),
        rows_only="The header",
    ),
    "blob": Form("the file as the C runtime reads it", "single_files", False, (".c", ".h")),
    "c": Form("the runtime and the file, with a CMake target", "c"),
    "android": Form("a Gradle library module", "android", option="package"),
    "swiftpm": Form("a Swift package", "swiftpm"),
    "npm": Form("an ES module for pages, workers and Node", "npm"),
    "arduino": Form(
        "an Arduino or PlatformIO library", "arduino", option="url", rows_only="On AVR, the library"
    ),
}
