"""Three panels: precision against recall, and quality against bits and against coding time."""

from collections.abc import Callable, Mapping
from itertools import chain
from typing import Any

from numpy.typing import ArrayLike

from halfhash._extras import require
from halfhash._files import StrPath
from halfhash._progress import task
from halfhash.bindings import Model
from halfhash.evaluation._plots.figures import check_plot_output, drawable, new_figure, save_figure
from halfhash.evaluation._scores.image_pairs import RECALLS
from halfhash.evaluation._scores.matching import Matching
from halfhash.evaluation._scores.retrieval import Retrieval
from halfhash.evaluation._timing import best_batch_times

Scorer = Callable[[Model], Matching | Retrieval]

# Past this ratio of times, a linear axis would press the fast models against zero.
_MAX_LINEAR_RATIO = 20


def plot_quality(
    models: Mapping[str, Model], score: Scorer, path: StrPath, *, X: ArrayLike | None = None
) -> None:
    """Plot each model at full length, and truncated to its first 8, 16, 32, ... bits.

    Parameters
    ----------
    models
        The models, keyed by the names to show.
    score
        A function that scores a model with `matching` or `retrieval`.
    path
        A .png, .jpg, .svg or .pdf file.
    X
        The rows to time, as for `coding_time`.

    Examples
    --------
    >>> sequences = read_sequences("oxford/")
    >>> plot_quality({"mine": model}, lambda m: matching(m, sequences), "quality.png")
    """
    check_plot_output(path)
    if not models:
        raise ValueError("There are no models to plot. Give at least one, as {name: model}.")
    figure = new_figure(12, 4.3)
    panels = curves, by_bits, by_time = figure.subplots(1, 3)
    by_time.sharey(by_bits)
    prefixes_of = {name: [m.truncate(n) for n in _lengths(m.n_bits)] for name, m in models.items()}
    times = best_batch_times(chain(*prefixes_of.values()), X)
    legend = []
    with task("Plotting", len(models)) as advance:
        for place, (name, prefixes) in enumerate(prefixes_of.items()):
            results = [score(prefix) for prefix in prefixes]
            quality = [result.mean_average_precision for result in results]
            # Shorter models go on top, since a longer one often begins with the same bits.
            style = {"color": f"C{place}", "marker": "o", "zorder": 3 + 1 / prefixes[-1].n_bits}
            curves.plot(*_precision_recall(results[-1]), color=style["color"])
            by_time.plot([times[prefix.fingerprint] for prefix in prefixes], quality, **style)
            legend += by_bits.plot(
                [prefix.n_bits for prefix in prefixes], quality, **style, label=name
            )
            advance(1)
    if isinstance(results[-1], Matching):
        legend += _draw_uncompressed(results[-1], *panels)
    _label(*panels)
    shown = figure.legend(legend, [""] * len(legend), loc="outside lower center", ncols=5)
    shown.set_frame_on(False)
    # Set afterwards, or matplotlib would hide "_name" and read "$name$" as mathematics.
    for text, line in zip(shown.get_texts(), legend, strict=True):
        text.set(text=drawable(line.get_label()), parse_math=False)
    save_figure(figure, path)


def _lengths(n_bits: int) -> list[int]:
    return sorted({n_bits, *(1 << power for power in range(3, n_bits.bit_length()))})


def _precision_recall(result: Matching | Retrieval) -> tuple[ArrayLike, ArrayLike]:
    if isinstance(result, Matching):
        return RECALLS, result.precision_by_recall
    # A radius that retrieves nothing has no precision.
    first = result.answered_by_radius.count(0)
    return result.recall_by_radius[first:], result.precision_by_radius[first:]


def _draw_uncompressed(result: Matching, curves: Any, by_bits: Any, by_time: Any) -> list[Any]:
    lines = []
    for name, score, dashes in (("SIFT", result.sift, "--"), ("RootSIFT", result.root_sift, ":")):
        if score is None:
            continue
        style = {"color": "0.25", "linestyle": dashes, "linewidth": 1.2, "label": name}
        lines += curves.plot(RECALLS, score.precision_by_recall, **style)
        for panel in (by_bits, by_time):
            panel.axhline(score.mean_average_precision, **style)
    return lines


def _label(curves: Any, by_bits: Any, by_time: Any) -> None:
    quality = "Mean average precision"
    curves.set(title="Precision against recall", xlabel="Recall", ylabel="Precision")
    curves.set(xlim=(0, 1), ylim=(0, 1.02))
    by_bits.set(title="Quality against bits", xlabel="First bits kept", ylabel=quality)
    by_bits.set_xscale("log", base=2)
    by_bits.xaxis.set_major_formatter("{x:g}")
    by_bits.xaxis.set_minor_locator(require("matplotlib.ticker").NullLocator())
    by_bits.set_ylim(0, 1.08 * by_bits.dataLim.ymax or 1)
    by_time.set(title="Quality against coding time", ylabel=quality)
    by_time.set_xlabel("Nanoseconds a row (best run, one thread)")
    fastest, slowest = by_time.dataLim.intervalx
    if slowest > _MAX_LINEAR_RATIO * fastest:
        by_time.set_xscale("log")
    else:
        by_time.set_xlim(0, 1.08 * slowest)
    for panel in (curves, by_bits, by_time):
        panel.grid(alpha=0.3)
        panel.spines[["top", "right"]].set_visible(False)
