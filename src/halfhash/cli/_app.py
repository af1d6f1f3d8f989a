"""The entry point: it registers the commands, and prints warnings and errors."""

import os
import sys
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

from halfhash import __version__
from halfhash._extras import MissingExtraError
from halfhash._progress import shown_by
from halfhash.cli._commands.bench import bench
from halfhash.cli._commands.build import build
from halfhash.cli._commands.camera import camera
from halfhash.cli._commands.colmap import colmap
from halfhash.cli._commands.demo import demo
from halfhash.cli._commands.encode import encode
from halfhash.cli._commands.evaluate import evaluate
from halfhash.cli._commands.export import export
from halfhash.cli._commands.extract import extract
from halfhash.cli._commands.find import find
from halfhash.cli._commands.gallery import gallery
from halfhash.cli._commands.index import index
from halfhash.cli._commands.inspect import inspect
from halfhash.cli._commands.match import match
from halfhash.cli._commands.search import search
from halfhash.cli._commands.train import TrainCommand, train
from halfhash.cli._output.console import print_stderr, progress_bars
from halfhash.cli._signals import unwind_on_termination

app = typer.Typer(
    help="Turn feature vectors into short binary codes, with the same bits on every device.",
    epilog="To see it work, run: halfhash demo",
    no_args_is_help=True,
    add_completion=False,
    # Without Rich, help and usage errors print sooner, and file names are not read as markup.
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
app.command()(demo)
app.command(cls=TrainCommand)(train)
app.command()(inspect)
app.command()(extract)
app.command()(encode)
app.command()(match)
app.command()(colmap)
app.command()(index)
app.command()(search)
app.command()(gallery)
app.command()(find)
app.command()(evaluate)
app.command()(camera)
app.command()(export)
app.command()(build)
app.command()(bench)


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"halfhash {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool,
        typer.Option(
            "--version", callback=_print_version, is_eager=True, help="Show the version and exit."
        ),
    ] = False,
) -> None:
    pass


def main(arguments: Sequence[str] | None = None) -> None:
    """Run the command line, and exit with its status."""
    # Python gives None for a closed stream. This also keeps its number from an output file.
    for name in ("stdout", "stderr"):
        if getattr(sys, name) is None:
            setattr(sys, name, Path(os.devnull).open("w"))  # noqa: SIM115
    with unwind_on_termination(), warnings.catch_warnings(), shown_by(progress_bars()):
        warnings.showwarning = _show_warning
        try:
            app(arguments, prog_name="halfhash")
        except (ValueError, TypeError, OSError, MemoryError, MissingExtraError) as error:
            print_stderr(f"Error: {_describe(error)}")
            sys.exit(1)


def _show_warning(message: Warning | str, *_: object, **__: object) -> None:
    print_stderr(f"Warning: {' '.join(str(message).split())}")


def _describe(error: Exception) -> str:
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}." if error.filename else f"{error.strerror}."
    if isinstance(error, MemoryError):
        return f"Out of memory. Use fewer rows or bits. {error}".strip()
    return str(error)
