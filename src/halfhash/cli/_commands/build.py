"""`halfhash build`"""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

import halfhash
from halfhash._files import check_output
from halfhash.bindings import load_any
from halfhash.cli._arguments import SAVED_HELP, Json
from halfhash.cli._output.console import (
    plural,
    print_fields,
    print_json,
    print_table,
    print_written,
)


def build(
    model_name: Annotated[
        str | None,
        typer.Argument(
            metavar="[MODEL|INDEX|GALLERY]", help=f"{SAVED_HELP} With none, the library takes any."
        ),
    ] = None,
    target: Annotated[
        str | None, typer.Option("--target", metavar="TARGET", help="The device: see --list.")
    ] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="DIR", help="The folder to write.")
    ] = None,
    cc: Annotated[
        str | None,
        typer.Option(
            "--cc",
            metavar="COMMAND",
            help="Your own GCC or Clang, with any flags, in place of zig.",
        ),
    ] = None,
    float_abi: Annotated[
        str | None,
        typer.Option(
            metavar="ABI", help="As in your firmware: hard or soft, or on Cortex-M also softfp."
        ),
    ] = None,
    list_targets: Annotated[bool, typer.Option("--list", help="Show the targets.")] = False,
    as_json: Json = False,
) -> None:
    """Cross-compile the library and the timing harness for a device."""
    if list_targets:
        _show_targets(as_json)
        return
    if target is None or output is None:
        raise ValueError("Give both --target TARGET and -o DIR. --list shows the targets.")
    if model_name is not None and output.is_dir():
        from halfhash.export import BLOB_NAME

        check_output(output / BLOB_NAME, [model_name])
    model = None if model_name is None else load_any(model_name)
    built = halfhash.export.build(model, output, target=target, cc=cc, float_abi=float_abi)
    if as_json:
        harness = built.harness and str(built.harness)
        print_json(asdict(built) | {"harness": harness, "files": list(map(str, built.files))})
        return
    print_written(output, f"the library for {target}. halfhash-usage.txt there says how to use it")
    kind = type(model).__name__.lower()
    share = "" if model is None else f", of which the {kind} takes {built.model_bytes:,}"
    fields = {
        "Kinds": "HALF alone" if built.half_only else "all",
        "Extraction": "halfhash_extract"
        if output / "halfhash_keypoints.h" in built.files
        else None,
        "Float ABI": built.float_abi,
        "Flash": f"up to {plural(built.flash_bytes, 'byte')}{share}",
        "Static RAM": plural(built.ram_bytes, "byte"),
        "Harness": built.harness or "sources only",
    }
    print_fields({name: value for name, value in fields.items() if value})


def _show_targets(as_json: bool) -> None:
    from halfhash.export import TARGETS

    if as_json:
        shown = "name", "triple", "float_abis", "emulator"
        print_json([{key: getattr(target, key) for key in shown} for target in TARGETS.values()])
        return
    rows = [(t.name, ", ".join(t.float_abis), " ".join(t.emulator)) for t in TARGETS.values()]
    print_table(["Target", "Float ABIs, default first", "Emulator"], rows, text_columns=3)
