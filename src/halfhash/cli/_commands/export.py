"""`halfhash export`"""

from pathlib import Path
from typing import Annotated

import typer

import halfhash
from halfhash._files import check_output
from halfhash.cli._arguments import ModelName
from halfhash.cli._output.console import as_hex, plural, print_written
from halfhash.export import FORMS

_FORMS_HELP = ", ".join(f"{name} ({form.summary})" for name, form in FORMS.items())


def export(
    model_name: ModelName,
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
    bits: Annotated[
        int | None, typer.Option("--bits", "-b", metavar="N", help="Keep only the first N bits.")
    ] = None,
) -> None:
    """Write a model in a form that a device can use."""
    if to in FORMS and not FORMS[to].is_folder:
        check_output(output, [model_name])
    model = halfhash.load(model_name)
    if bits is not None:
        model = model.truncate(bits)
    halfhash.export.write(model, output, to=to, name=name, package=package)
    what = f"{plural(model.n_bits, 'bit')}, with fingerprint {as_hex(model.fingerprint)}"
    if FORMS[to].is_folder:
        print_written(output, f"the {to} package of {what}. Its README.md says how to use it")
    else:
        print_written(output, f"the {to} of {what}")
