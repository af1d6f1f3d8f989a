"""Arguments that several commands take."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

import typer

from halfhash._files import StrPath, check_output
from halfhash.bindings import kind_of_file
from halfhash.cli._output.console import is_stdout

MODEL_HELP = "A .hhm file, or the bundled pixels-128, pixels-256, sift-64, sift-128 or sift-256."
SAVED_HELP = f"{MODEL_HELP} Or a .hhi index, or a .hhg gallery."

ModelName = Annotated[str, typer.Argument(metavar="MODEL", help=MODEL_HELP)]
SavedName = Annotated[str, typer.Argument(metavar="MODEL|INDEX|GALLERY", help=SAVED_HELP)]
Jobs = Annotated[
    int | None,
    typer.Option("--jobs", "-j", metavar="N", help="Threads to use. The default is every core."),
]
LabelColumn = Annotated[
    str | None,
    typer.Option("--labels", "-l", metavar="COLUMN", help="A table's column to leave out."),
]
Replace = Annotated[bool, typer.Option("--replace", help="Write over an existing file.")]
Json = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]


def plot_option(content: str) -> Any:
    return typer.Option("--plot", metavar="FILE", help=f"Draw {content}: .png, .jpg, .svg or .pdf.")


def keypoints_option(meaning: str, most: int = 65_535) -> Any:
    return typer.Option("--keypoints", "-n", metavar="N", min=1, max=most, help=meaning)


def check_stdout_is_free(as_json: bool, *outputs: Path | None) -> None:
    if as_json + sum(map(is_stdout, outputs)) > 1:
        raise ValueError("Two results would be mixed on stdout. Write one of them to a file.")


def check_collection_output(
    output: Path, kind: str, changed: StrPath | None, inputs: list[Path], replace: bool
) -> None:
    """An index or a gallery may be all that is left of its data, so only `changed` is replaced."""
    check_output(output, inputs)
    if replace or not output.is_file() or not output.stat().st_size:
        return
    if changed is not None and output.samefile(changed):
        return
    if changed is None and kind_of_file(output) == kind:
        place = ", in place of any model" if kind == "index" else ""
        raise ValueError(
            f"{output} exists. To add to it, give it as the first argument too{place}. "
            "To start again, pass --replace."
        )
    raise ValueError(f"{output} exists. Give the output another name, or pass --replace.")


@contextmanager
def error_context(action: str) -> Iterator[None]:
    """Prefix errors with "Cannot `action`", to name files that the library sees only as arrays."""
    try:
        yield
    except (ValueError, TypeError) as error:
        raise ValueError(f"Cannot {action}: {error}") from None
