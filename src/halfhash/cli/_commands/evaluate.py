"""`halfhash evaluate`"""

from collections.abc import Callable, Mapping
from functools import cache, partial
from itertools import product
from pathlib import Path
from typing import Annotated, Any

import typer

import halfhash
from halfhash.cli._arguments import MODEL_HELP, Json, error_context, plot_option
from halfhash.cli._output.console import print_json_by_model, print_written
from halfhash.cli._output.scores import print_matching, print_retrieval
from halfhash.cli._rows import check_photo_suits
from halfhash.data import read_labelled, split_key


def _data(name: str, meaning: str) -> Any:
    return typer.Option(name, metavar="DATA", help=meaning)


def _labels(name: str, meaning: str) -> Any:
    return typer.Option(name, metavar="LABELS", help=meaning)


def evaluate(
    model_names: Annotated[list[str], typer.Argument(metavar="MODEL", help=MODEL_HELP)],
    sequences: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Score matching on Oxford or HPatches sequences."),
    ] = None,
    database: Annotated[str | None, _data("--database", "Score retrieval from these rows.")] = None,
    queries: Annotated[str | None, _data("--queries", "The rows to search for.")] = None,
    database_labels: Annotated[
        str | None,
        _labels("--database-labels", "Classes or tags: FILE, FILE:KEY or a column of the table."),
    ] = None,
    query_labels: Annotated[str | None, _labels("--query-labels", "Those of the queries.")] = None,
    neighbors: Annotated[
        str | None,
        _data("--neighbors", "In place of labels: a row of database indices for each query."),
    ] = None,
    n_neighbors: Annotated[
        int | None,
        typer.Option(
            metavar="N",
            min=1,
            help="How many neighbours count. The default is all that are given, or else 1% of "
            "the database, up to 100.",
        ),
    ] = None,
    plot: Annotated[Path | None, plot_option("quality against bits and time")] = None,
    as_json: Json = False,
) -> None:
    """Score models on keypoint matching or on retrieval.

    Give --sequences, or --database and --queries. A row is relevant to a query that shares one of
    its labels, or that lists it in --neighbors. With neither, the nearest rows by Euclidean
    distance are the relevant ones.
    """
    from halfhash import evaluation
    from halfhash.evaluation import check_plot_output, check_takes_photos, find_pairs

    labels = {"database_labels": database_labels, "query_labels": query_labels}
    sources = [s for s in (database, queries, neighbors, *labels.values()) if s is not None]
    if (sources or n_neighbors) if sequences else not (database and queries):
        raise ValueError("Give either --sequences DIR alone, or --database DATA --queries DATA.")
    if any(labels.values()) and (not all(labels.values()) or neighbors or n_neighbors):
        raise ValueError("Give both --database-labels and --query-labels, or use neighbours alone.")
    if plot:
        pairs = find_pairs(sequences) if sequences else []
        photos = [photo for pair in pairs for photo in (pair.first, pair.other)]
        check_plot_output(plot, [*model_names, *photos, *(split_key(s)[0] for s in sources)])
    models = {name: halfhash.load(name) for name in model_names}

    scorer: partial[Any]
    rows = None
    if database and queries:
        for model, data in product(models.values(), (database, queries)):
            check_photo_suits(model, data)
        width = models[model_names[0]].n_features
        rows, y_database = read_labelled(database, database_labels, width, "--database-labels")
        query_rows, y_queries = read_labelled(queries, query_labels, width, "--query-labels")
        truth: dict[str, Any] = {"database_labels": y_database, "query_labels": y_queries}
        if y_database is None:
            # A model for other features is refused before the long search for neighbours.
            _for_each(models, lambda model: model.encode(query_rows), queries)
            truth = {"neighbors": _neighbors(rows, query_rows, neighbors, n_neighbors)}
        scorer = partial(evaluation.retrieval, database=rows, queries=query_rows, **truth)
    elif sequences:
        _for_each(models, check_takes_photos, sequences)
        scorer = partial(evaluation.matching, sequences=evaluation.read_sequences(sequences))

    score = cache(scorer)
    results = _for_each(models, score, sequences or database)
    if as_json:
        print_json_by_model(models, results)
    elif sequences:
        print_matching(results)
    else:
        print_retrieval(results, truth.get("neighbors"))
    if plot:
        evaluation.plot_quality(models, score, plot, X=rows)
        if not as_json:
            print_written(plot, "precision against recall, and quality against bits and time")


def _for_each(
    models: Mapping[str, halfhash.Model], call: Callable[[halfhash.Model], Any], data: object
) -> dict[str, Any]:
    results = {}
    for name, model in models.items():
        with error_context(f"score {name} on {data}"):
            results[name] = call(model)
    return results


def _neighbors(database: Any, queries: Any, source: str | None, n_neighbors: int | None) -> Any:
    if source is None:
        return halfhash.evaluation.true_neighbors(database, queries, n_neighbors)
    given = halfhash.data.read(source)
    lists = given if given.ndim == 2 else given.reshape(-1, 1)
    if n_neighbors and n_neighbors > lists.shape[1]:
        raise ValueError(
            f"{source} lists {lists.shape[1]:,} neighbours for each query, and --n-neighbors is "
            f"{n_neighbors:,}. Ask for fewer, or leave out --neighbors to have them computed."
        )
    return lists[:, :n_neighbors]
