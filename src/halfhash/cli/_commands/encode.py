"""`halfhash encode`"""

from pathlib import Path
from typing import Annotated

import typer

import halfhash
from halfhash.cli._arguments import (
    Jobs,
    Json,
    LabelColumn,
    ModelName,
    check_stdout_is_free,
    error_context,
)
from halfhash.cli._output.console import as_hex, plural, print_json, print_written
from halfhash.cli._rows import check_photo_suits, open_features
from halfhash.data import check_codes_output, encode_into, split_key


def encode(
    model_name: ModelName,
    data: Annotated[
        str,
        typer.Argument(
            metavar="DATA", help="Feature vectors, one to a row. FILE:KEY names an array in a file."
        ),
    ],
    output: Annotated[
        Path,
        typer.Option("--output", "-o", metavar="FILE", help="A .npy, .bvecs or .hex file."),
    ],
    labels: LabelColumn = None,
    jobs: Jobs = None,
    as_json: Json = False,
) -> None:
    """Turn each row of features into a binary code."""
    check_stdout_is_free(as_json, output)
    check_codes_output(output, [model_name, split_key(data)[0]])
    model = halfhash.load(model_name)
    check_photo_suits(model, data)
    with open_features(data, labels, model.n_features) as rows, error_context(f"encode {data}"):
        n_rows = encode_into(output, model, rows, jobs)
    if as_json:
        print_json(
            {
                "path": str(output),
                "n_rows": n_rows,
                "n_bits": model.n_bits,
                "n_bytes": model.n_bytes,
                "fingerprint": as_hex(model.fingerprint),
                "kernel": model.kernel,
            }
        )
    else:
        size = f"{plural(n_rows, 'code')} of {plural(model.n_bits, 'bit')}"
        print_written(output, f"{size}, by the {model.kernel} kernel")
