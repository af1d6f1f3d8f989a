"""`halfhash match`"""

from pathlib import Path
from typing import Annotated

import typer

import halfhash
from halfhash._files import together
from halfhash.cli._arguments import (
    Json,
    ModelName,
    check_stdout_is_free,
    keypoints_option,
    plot_option,
)
from halfhash.cli._output.console import print_json, print_line, print_table, print_written
from halfhash.data import split_key

_RATIO = 0.8
_SHOWN = 10


def match(
    model_name: ModelName,
    a: Annotated[str, typer.Argument(metavar="A", help="A photo, or descriptors or codes.")],
    b: Annotated[str, typer.Argument(metavar="B", help="The same, to search in.")],
    ratio: Annotated[
        float,
        typer.Option(metavar="R", help="The nearest distance must be under R times the second."),
    ] = _RATIO,
    no_ratio: Annotated[bool, typer.Option("--no-ratio", help="Skip the ratio test.")] = False,
    mutual: Annotated[bool, typer.Option(help="Each must be the other's nearest.")] = True,
    max_distance: Annotated[
        int | None, typer.Option(metavar="N", help="Keep matches that differ in at most N bits.")
    ] = None,
    n_keypoints: Annotated[
        int | None,
        keypoints_option("The most to find in a photo. The default is 2,000, or all of SIFT's."),
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option(
            "--output", "-o", metavar="FILE", help="Write the matches as .csv, .npz or .npy."
        ),
    ] = None,
    plot: Annotated[Path | None, plot_option("the matches on the photos")] = None,
    as_json: Json = False,
) -> None:
    """Match two photos, or two sets of descriptors."""
    from halfhash.evaluation import check_matches_output, check_picture_output

    if no_ratio and ratio != _RATIO:
        raise ValueError("--no-ratio skips the test that --ratio sets. Give only one of them.")
    check_stdout_is_free(as_json, output)
    inputs = [Path(model_name), split_key(a)[0], split_key(b)[0]]
    if output:
        check_matches_output(output, inputs)
    if plot:
        check_picture_output(plot, inputs)
    matches = halfhash.evaluation.match_files(
        halfhash.load(model_name),
        a,
        b,
        ratio=None if no_ratio else ratio,
        mutual=mutual,
        max_distance=max_distance,
        n_keypoints=n_keypoints,
    )
    with together():
        if plot:
            matches.plot(plot)
        if output:
            matches.save(output)

    columns, n_matches = matches.columns(), len(matches.pairs)
    if as_json:
        rows = zip(*(column.tolist() for column in columns.values()), strict=True)
        listed = [dict(zip(columns, row, strict=True)) for row in rows]
        print_json({"n_a": matches.n_a, "n_b": matches.n_b, "matches": listed})
        return
    found = (
        f"{n_matches:,} match{'' if n_matches == 1 else 'es'} "
        f"between {matches.n_a:,} descriptors of {a} and {matches.n_b:,} of {b}"
    )
    if output:
        print_written(output, found)
    else:
        print_line(f"{found}.")
    if n_matches and not output:
        print_line(
            f"\nThe {_SHOWN} closest (-o or --json gives all):\n" if n_matches > _SHOWN else ""
        )
        closest = matches.distances.argsort(kind="stable")[:_SHOWN]
        cells = ([str(round(c[row].item(), 1)) for c in columns.values()] for row in closest)
        print_table(list(columns), cells, text_columns=0)
    if plot:
        print_written(plot, "the matches, drawn on the photos", beside=output)
