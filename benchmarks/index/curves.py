"""The plot of recall against time, for embeddings and for the photos' codes."""

from collections.abc import Iterator
from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullFormatter, StrMethodFormatter

from benchmarks.common.reporting import DOCS, save_small_png
from benchmarks.index import contenders, photo_codes, photos, rows
from benchmarks.index.contenders import OURS
from benchmarks.index.measuring import Array, Contender, Queries, best_seconds

PICTURE = "images/index-recall.png"
# A curve ends at the first point that passes either of these.
_MOST_SECONDS, _MOST_RECALL = 400e-6, 0.99
_IVF_CELLS = 128


def report(data: Path) -> str:
    figure = Figure((11, 4.6), dpi=110, layout="constrained")
    left, right = figure.subplots(1, 2)

    built = rows.build(rows.MINILM, data)
    ours = contenders.ours(built.index)
    _draw(left, [ours, *_embedding_peers(built.rows)], built.queries)
    title = f"{len(built.rows):,} sentence embeddings, in codes of {rows.MINILM.n_bits // 8} bytes"
    left.set(title=title, ylabel=f"Recall@{rows.K}", ylim=(0.4, 0.9))

    codes = photo_codes.database(data, photo_codes.N_CODES)
    _draw(right, photos.build(data), photos.with_nearest(photo_codes.queries(data)[1], codes))
    title = f"{len(codes):,} codes of photos, 32 bytes each"
    right.set(title=title, ylabel="Recall of the nearest", ylim=(0.5, 1))

    save_small_png(figure, DOCS / PICTURE)
    return f"![Recall against time, for halfhash, FAISS and USearch]({PICTURE})"


def _embedding_peers(stored: Array) -> Iterator[Contender]:
    fast_scan = rows.MINILM.fast_scan
    flat = contenders.faiss_rows(fast_scan, stored)
    yield Contender(f"FAISS {fast_scan}", "", [0], lambda _: contenders.faiss_search(flat))
    # With the r, the codes are of each row's difference from its cell's centre.
    for factory in (f"IVF{_IVF_CELLS},{fast_scan}", f"IVF{_IVF_CELLS},{fast_scan}r"):
        index = contenders.faiss_rows(factory, stored)
        yield contenders.faiss_tuned(factory, index, "nprobe", _IVF_CELLS)
    # USearch keeps one bit for each feature's sign.
    yield contenders.usearch_signs(stored)


def _draw(axes: Axes, drawn: list[Contender], queries: Queries) -> None:
    for contender in drawn:
        style = {"color": "black", "linewidth": 2.2} if contender.name == OURS else {}
        points = zip(*_curve(contender, queries), strict=True)
        axes.plot(*points, marker="o", markersize=3.5, label=contender.name, **style)
    axes.set(xscale="log", xlabel="Microseconds a query, in a batch on one thread")
    axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    axes.xaxis.set_major_formatter(StrMethodFormatter("{x:g}"))
    axes.xaxis.set_minor_formatter(NullFormatter())
    axes.grid(color="0.9")
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(loc="lower right", fontsize=8)


def _curve(contender: Contender, queries: Queries) -> Iterator[tuple[float, float]]:
    """Microseconds and recall, each time that the setting has grown by half."""
    last = -1.0
    for value in contender.values:
        if value < 1.5 * last:
            continue
        search, last = contender.at(value), value
        seconds = best_seconds({"": queries.batch(search)}, 3)[""] / len(queries.values)
        recall = queries.recall(search)
        yield 1e6 * seconds, recall
        if seconds > _MOST_SECONDS or recall > _MOST_RECALL:
            return
