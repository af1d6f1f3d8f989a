"""`halfhash search`"""

from pathlib import Path
from typing import Annotated, Any

import numpy as np
import typer
from numpy.typing import NDArray

from halfhash import Index
from halfhash.bindings import kind_of_file
from halfhash.cli._arguments import Jobs, Json, LabelColumn, check_stdout_is_free, error_context
from halfhash.cli._output.console import plural, print_json, print_line, print_table, print_written
from halfhash.cli._output.indexes import distance_name
from halfhash.cli._output.neighbors import Neighbors, check_neighbors_output
from halfhash.cli._rows import map_blocks, open_index_rows
from halfhash.data import read_ids, split_key

_K = 10
_SHOWN = 20
_BLOCK_QUERIES = 8192  # so that the bar moves


def search(
    index_name: Annotated[str, typer.Argument(metavar="INDEX", help="A .hhi file.")],
    queries: Annotated[
        str | None,
        typer.Argument(metavar="QUERIES", help="Feature vectors, as FILE or FILE:KEY."),
    ] = None,
    codes: Annotated[
        str | None, typer.Option(metavar="FILE", help="Ready codes, in place of QUERIES.")
    ] = None,
    k: Annotated[
        int | None,
        typer.Option(
            "-k", metavar="N", min=1, help=f"Rows to find for each query. {_K} by default."
        ),
    ] = None,
    effort: Annotated[
        float | None,
        typer.Option(
            metavar="E", help="1 is the default, 2 does about twice the work, and inf scans all."
        ),
    ] = None,
    allowed: Annotated[
        str | None, typer.Option(metavar="FILE", help="The only ids that may be found.")
    ] = None,
    radius: Annotated[
        int | None,
        typer.Option(metavar="N", min=0, help="Find every code that differs in at most N bits."),
    ] = None,
    labels: LabelColumn = None,
    output: Annotated[
        Path | None,
        typer.Option(
            "--output", "-o", metavar="FILE", help="Write the results as .csv, .npz or .npy."
        ),
    ] = None,
    jobs: Jobs = None,
    as_json: Json = False,
) -> None:
    """Find the nearest rows of an index."""
    source = queries or codes
    if not source or (queries and codes):
        raise ValueError("Give either QUERIES or --codes FILE.")
    if radius is not None and (k, effort, allowed) != (None, None, None):
        raise ValueError("--radius finds every code within it. Omit -k, --effort and --allowed.")
    check_stdout_is_free(as_json, output)
    if output:
        inputs = [split_key(name)[0] for name in (index_name, source, allowed) if name]
        check_neighbors_output(output, inputs)
        if radius is not None and output.suffix.lower() == ".npy":
            raise ValueError("A .npy file needs k ids for each query. Write .csv or .npz.")
    if kind_of_file(index_name) == "model":
        raise ValueError(f"{index_name} is a model. Make an index of it with: halfhash index")

    index = Index.load(index_name)
    model = None if codes else index.model
    options: dict[str, Any] = {
        "k": min(k or _K, len(index) or 1),
        "effort": 1.0 if effort is None else effort,
        "allowed": None if allowed is None else read_ids(allowed),
        "n_jobs": jobs,
    }

    def find(block: NDArray[Any], place: slice) -> Neighbors:
        numbers = place.start + np.arange(len(block))
        if radius is None:
            distances, ids = (index.search if model else index.search_codes)(block, **options)
            return Neighbors(numbers[:, None], ids, distances)
        offsets, distances, ids = index.within(model.encode(block) if model else block, radius)
        return Neighbors(numbers.repeat(np.diff(offsets)), ids, distances)

    with (
        open_index_rows(index, source, bool(codes), labels) as rows,
        error_context(f"search for {source}"),
    ):
        found = Neighbors.joined(map_blocks(find, rows, "Searching", _BLOCK_QUERIES))
    if output:
        found.save(output)

    columns = found.columns()
    distance = distance_name(index) if found.distances.dtype.kind == "f" else "hamming"
    if as_json:
        lines = zip(*(column.tolist() for column in columns.values()), strict=True)
        listed = [dict(zip(columns, line, strict=True)) for line in lines]
        sizes = {"n_queries": len(rows), "n_rows": len(index)}
        print_json(sizes | {"distance": distance, "neighbors": listed})
        return
    summary = (
        f"{plural(len(columns['id']), 'result')} for {len(rows):,} "
        f"quer{'y' if len(rows) == 1 else 'ies'} among {plural(len(index), 'row')}, "
        f"by {distance} distance"
    )
    if output:
        print_written(output, summary)
    else:
        print_line(f"{summary}.")
        _print_first(columns)


def _print_first(columns: dict[str, NDArray[Any]]) -> None:
    if n_results := len(columns["id"]):
        print_line(f"\nThe first {_SHOWN} (-o or --json gives all):\n" * (n_results > _SHOWN))
        lines = zip(*(column[:_SHOWN].tolist() for column in columns.values()), strict=True)
        cells = ([str(query), str(id_), f"{distance:.5g}"] for query, id_, distance in lines)
        print_table(list(columns), cells, text_columns=0)
