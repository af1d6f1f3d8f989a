"""Arguments that several commands take."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

import typer

from halfhash.cli._output.console import is_stdout

MODEL_HELP = "A .hhm file, or the bundled pixels-128, pixels-256, sift-64, sift-128 or sift-256."

ModelName = Annotated[str, typer.Argument(metavar="MODEL", help=MODEL_HELP)]
SavedName = Annotated[
    str, typer.Argument(metavar="MODEL|INDEX", help=f"{MODEL_HELP} Or a .hhi index.")
]
Jobs = Annotated[
    int | None,
    typer.Option("--jobs", "-j", metavar="N", help="Threads to use. The default is every core."),
]
LabelColumn = Annotated[
    str | None,
    typer.Option("--labels", "-l", metavar="COLUMN", help="A table's column to leave out."),
]
Json = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]


def plot_option(content: str) -> Any:
    return typer.Option("--plot", metavar="FILE", help=f"Draw {content}: .png, .jpg, .svg or .pdf.")


def keypoints_option(meaning: str) -> Any:
    return typer.Option("--keypoints", "-n", metavar="N", min=1, max=65_535, help=meaning)


def check_stdout_is_free(as_json: bool, *outputs: Path | None) -> None:
    if as_json + sum(map(is_stdout, outputs)) > 1:
        raise ValueError("Two results would be mixed on stdout. Write one of them to a file.")


@contextmanager
def error_context(action: str) -> Iterator[None]:
    """Prefix errors with "Cannot `action`", to name files that the library sees only as arrays."""
    try:
        yield
    except (ValueError, TypeError) as error:
        raise ValueError(f"Cannot {action}: {error}") from None
