"""`halfhash export`"""

from pathlib import Path
from typing import Annotated

import typer

import halfhash
from halfhash._files import check_output
from halfhash.bindings import Gallery, Model, check_replaces_own_kind, load_any
from halfhash.cli._arguments import SavedName
from halfhash.cli._output.console import as_hex, is_stdout, plural, print_written
from halfhash.export import FORMS

_FORMS_HELP = ", ".join(f"{name} ({form.summary})" for name, form in FORMS.items())


def export(
    source: SavedName,
    to: Annotated[str, typer.Option(metavar="FORMAT", help=f"One of: {_FORMS_HELP}.")],
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="PATH", help="The file or folder to write.")
    ],
    name: Annotated[
        str | None,
        typer.Option(
            "--name",
            metavar="NAME",
            help="The prefix of the C names. The default comes from the output's name.",
        ),
    ] = None,
    package: Annotated[
        str | None,
        typer.Option("--package", metavar="PACKAGE", help="The Java package, for android."),
    ] = None,
    url: Annotated[
        str | None,
        typer.Option("--url", metavar="URL", help="The library's web page, for arduino."),
    ] = None,
    bits: Annotated[
        int | None, typer.Option("--bits", "-b", metavar="N", help="Keep only the first N bits.")
    ] = None,
) -> None:
    """Write a model, an index or a gallery for a device."""
    if to in FORMS and not FORMS[to].is_folder:
        check_output(output, [source])
    saved = load_any(source)
    if isinstance(saved, Model):
        saved = saved if bits is None else saved.truncate(bits)
        what = f"{plural(saved.n_bits, 'bit')}, with fingerprint {as_hex(saved.fingerprint)}"
    elif bits is not None:
        raise ValueError(f"--bits shortens a model, and {source} holds codes. Leave it out.")
    elif isinstance(saved, Gallery):
        what = f"a gallery of {plural(len(saved), 'picture')}"
    else:
        what = f"an index of {plural(len(saved), 'code')}"
    if to in FORMS and not FORMS[to].is_folder and not is_stdout(output):
        check_replaces_own_kind(
            output, "header" if to == "header" else type(saved).__name__.lower()
        )
    halfhash.export.write(saved, output, to=to, name=name, package=package, url=url)
    if FORMS[to].is_folder:
        print_written(output, f"the {to} package of {what}. Its README.md says how to use it")
    else:
        print_written(output, f"the {to} of {what}")
