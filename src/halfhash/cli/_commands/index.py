"""`halfhash index`"""

import warnings
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import typer
from numpy.typing import NDArray

from halfhash import Gallery, Index, Model
from halfhash.bindings import kind_of_file, load_any
from halfhash.cli._arguments import (
    Json,
    LabelColumn,
    Replace,
    check_collection_output,
    check_stdout_is_free,
    error_context,
)
from halfhash.cli._output.console import plural, print_json, print_written
from halfhash.cli._output.indexes import distance_name, index_json
from halfhash.cli._rows import map_blocks, open_index_rows
from halfhash.data import READERS, is_table, open_rows, read_ids, split_key

Ids = NDArray[np.int64]


def index(
    start: Annotated[
        str | None,
        typer.Argument(metavar="MODEL", help="A model for a new index, or an index to change."),
    ] = None,
    data: Annotated[
        str | None,
        typer.Argument(
            metavar="DATA",
            help="Feature vectors to add (FILE or FILE:KEY), or an index to merge.",
        ),
    ] = None,
    *,
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="FILE", help="The .hhi index file to write.")
    ],
    codes: Annotated[
        str | None,
        typer.Option(
            metavar="FILE", help="Ready codes to add, in place of DATA. MODEL is optional."
        ),
    ] = None,
    ids: Annotated[
        str | None,
        typer.Option(
            metavar="FILE",
            help="A whole number for each row: FILE, FILE:KEY or a column of the table. "
            "Without it, ids count up from 0, or from the largest so far.",
        ),
    ] = None,
    remove: Annotated[
        str | None, typer.Option(metavar="FILE", help="Ids to remove, before anything is added.")
    ] = None,
    metric: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="For an autoencoder model: l2 (the default) or cosine."),
    ] = None,
    labels: LabelColumn = None,
    replace: Replace = False,
    as_json: Json = False,
) -> None:
    """Store rows in an index, or add to or remove from one."""
    check_stdout_is_free(as_json, output)
    _check_arguments(start, data, codes, ids, remove, labels)
    saved = None if start is None else load_any(start)
    if isinstance(saved, Gallery):
        raise ValueError(
            f"{start} is a gallery. Give a model or an index, or run: halfhash gallery"
        )
    if remove is not None and not isinstance(saved, Index):
        raise ValueError("--remove needs an index to remove from. Give it in place of the model.")
    inputs = [split_key(name)[0] for name in (data, codes, ids, remove) if name is not None]
    changed = start if isinstance(saved, Index) else None
    if start is not None and changed is None:
        inputs.append(Path(start))
    check_collection_output(output, "index", changed, inputs, replace)

    built = _starting_index(saved, codes, metric)
    n_removed = 0 if remove is None else _remove(built, remove)
    n_before, n_added = len(built), 0
    if data is not None and kind_of_file(data) == "index":
        n_added = _merge(built, data, ids)
    elif (source := codes or data) is not None:
        n_added = _add(built, source, codes is not None, ids, labels)
    n_replaced = n_before + n_added - len(built)
    built.save(output)

    counts = {"added": n_added - n_replaced, "replaced": n_replaced, "removed": n_removed}
    if as_json:
        changes = {f"n_{change}": count for change, count in counts.items()}
        print_json({"path": str(output)} | index_json(built) | changes)
        return
    content = f"{plural(len(built), 'code')} of {plural(built.n_bytes, 'byte')}"
    if isinstance(saved, Index):
        content += f" ({', '.join(f'{count:,} {change}' for change, count in counts.items())})"
    print_written(output, f"{content}, searched by {distance_name(built)} distance")


def _check_arguments(
    start: str | None,
    data: str | None,
    codes: str | None,
    ids: str | None,
    remove: str | None,
    labels: str | None,
) -> None:
    if start and not data and split_key(start)[0].suffix.lower() in READERS:
        raise ValueError(
            f"Give a model before {start}. If it holds ready codes, give --codes {start}."
        )
    if data is not None and codes is not None:
        raise ValueError("--codes stands in place of DATA. Give only one of them.")
    if data is None and codes is None:
        if remove is None:
            raise ValueError("Give MODEL and DATA, or --codes FILE, or an index and --remove FILE.")
        if ids is not None or labels is not None:
            raise ValueError("--ids and --labels describe rows to add. Give DATA, or omit them.")


def _starting_index(saved: Model | Index | None, codes: str | None, metric: str | None) -> Index:
    if isinstance(saved, Index):
        if metric not in (None, saved.metric):
            raise ValueError(f"The index's metric is {saved.metric}, for good. Leave out --metric.")
        return saved
    if saved is None:
        with open_rows(codes or "") as rows, error_context(f"add {codes}"):
            built = Index(None, metric or "l2", n_bytes=rows.shape[-1] if rows.shape else 1)
    else:
        built = Index(saved, metric or "l2")
    if metric is not None and distance_name(built) != metric:
        warnings.warn(
            "--metric has no effect without a model from the autoencoder method: "
            "this index gives Hamming distances.",
            stacklevel=2,
        )
    return built


def _remove(built: Index, source: str) -> int:
    ids = np.unique(read_ids(source))
    n_removed = built.remove(ids)
    if n_absent := len(ids) - n_removed:
        warnings.warn(f"The index lacks {n_absent:,} of the ids in {source}.", stacklevel=2)
    return n_removed


def _merge(built: Index, source: str, ids: str | None) -> int:
    if ids is not None:
        raise ValueError(f"{source} is an index, and has its own ids. Leave out --ids.")
    other = Index.load(source)
    with error_context(f"add {source}"):
        built.merge(other)
    return len(other)


def _add(built: Index, source: str, as_codes: bool, ids: str | None, labels: str | None) -> int:
    file = split_key(source)[0]
    if ids is not None and is_table(file) and not split_key(ids)[0].exists():
        is_column = Path(ids.partition(":")[0]).suffix.lower() not in READERS
        ids = f"{file}:{ids}" if is_column else ids
    numbers = None if ids is None else _read_new_ids(ids)
    if ids is not None and labels is None and is_table(file) and split_key(ids)[0].samefile(file):
        labels = ids

    with open_index_rows(built, source, as_codes, labels) as rows, error_context(f"add {source}"):
        if numbers is not None and len(numbers) != len(rows):
            raise ValueError(
                f"it has {plural(len(rows), 'row')} and {ids} has {plural(len(numbers), 'id')}. "
                "Give each row one id."
            )
        add = built.add_codes if as_codes or built.model is None else built.add

        def add_block(block: NDArray[Any], place: slice) -> None:
            add(block, None if numbers is None else numbers[place])

        map_blocks(add_block, rows, "Adding")
        return len(rows)


def _read_new_ids(source: str) -> Ids:
    ids = read_ids(source)
    if (ids == -1).any():
        raise ValueError(f"{source} holds the id -1, which marks a missing result. Use another.")
    if n_repeats := len(ids) - len(np.unique(ids)):
        warnings.warn(
            f"{source} repeats an id {plural(n_repeats, 'time')}. Only its last row is kept.",
            stacklevel=2,
        )
    return ids
