"""How building, searching and opening grow with ten times the rows."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np

import halfhash
from benchmarks.common.reporting import markdown_table
from benchmarks.index import contenders, photo_codes, photos, rows
from benchmarks.index.measuring import Array, Queries, best_seconds, microseconds, timed, times
from halfhash.evaluation import true_neighbors


class Size(NamedTuple):
    n_rows: int
    recall: float
    # In seconds.
    building: float
    query: float
    opening: float


def report(data: Path) -> str:
    lines = [*_lines("Photos' codes", _photos(data)), *_lines(rows.GIST.name, _gist(data))]
    heading = ["Rows", "Count", "Recall", "Building, s", "A query in a batch, µs", "Opening, µs"]
    return (
        f"{markdown_table(heading, lines)}\n\n"
        "The effort is the default. In brackets is the growth from the line above."
    )


def _photos(data: Path) -> Iterator[Size]:
    n_codes, queries = photo_codes.N_CODES, photo_codes.queries(data)[1]
    million = photo_codes.database(data, n_codes)
    # The tenth keeps each query's match, or its queries would be of another kind.
    order = np.random.default_rng(0).random(n_codes)
    order[photos.with_nearest(queries, million).nearest] = -1
    tenth = million[np.sort(np.argsort(order)[: n_codes // 10])]
    for codes in (tenth, million, photo_codes.database(data, 10 * n_codes)):
        yield _measure(partial(photos.index_of, codes), photos.with_nearest(queries, codes))


def _gist(data: Path) -> Iterator[Size]:
    built = rows.build(rows.GIST, data)

    def index_of(stored: Array) -> halfhash.Index:
        index = halfhash.Index(built.index.model, rows.GIST.metric)
        index.add(stored)
        return index

    for stored in (built.rows[::10], built.rows):
        nearest = true_neighbors(stored, built.queries.values, rows.K)
        yield _measure(partial(index_of, stored), Queries(built.queries.values, nearest))


def _measure(build: Callable[[], halfhash.Index], queries: Queries) -> Size:
    index, building = timed(build)
    search = contenders.ours(index).at(1.0)
    with TemporaryDirectory() as folder:
        index.save(path := Path(folder, "index.hhi"))
        opening = best_seconds({"": partial(halfhash.Index.load, path)}, 50)[""]
    query = best_seconds({"": queries.batch(search)})[""] / len(queries.values)
    return Size(len(index), queries.recall(search), building, query, opening)


def _lines(title: str, sizes: Iterator[Size]) -> Iterator[list[str]]:
    before = None
    for size in sizes:
        cells = [f"{size.building:.2f}", microseconds(size.query), microseconds(size.opening)]
        if before:
            ratios = np.divide(size[2:], before[2:])
            cells = [f"{cell} ({times(ratio)})" for cell, ratio in zip(cells, ratios, strict=True)]
        yield ["" if before else title, f"{size.n_rows:,}", f"{size.recall:.3f}", *cells]
        before = size
