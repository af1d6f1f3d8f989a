"""The paper's curves, with one row of panels for each task."""

from typing import Any

import numpy as np

from benchmarks.jsd_paper.published import BITS, METHODS
from benchmarks.jsd_paper.runs import TITLES, Run, Runner
from benchmarks.jsd_paper.tables import SWEEP_BITS, SWEEPS, pair
from halfhash.evaluation import Retrieval, new_figure

_RADII = (0, 1)


def precision_by_bits(runner: Runner) -> Any:
    """Figures 1, 4 and 6."""
    figure = new_figure(10, 8)
    for row, (task, title) in zip(figure.subplots(len(TITLES), 3), TITLES.items(), strict=True):
        for colour, method in enumerate(METHODS):
            for name, line in zip(pair(method), ("--", "-"), strict=True):
                style = {"color": f"C{colour}", "linestyle": line, "label": name}
                scores = {bits: runner(Run(task, name, bits)).scores for bits in BITS}
                for radius in _RADII:
                    points = [_precision(each)[radius] for each in scores.values()]
                    row[radius].plot(BITS, points, marker=".", **style)
                _precision_recall(row[-1], scores[SWEEP_BITS], **style)
        for radius in _RADII:
            row[radius].set(title=f"Radius {radius}", xlabel="Bits", xticks=BITS, ylim=(0, 1.03))
        row[-1].set_title(f"{SWEEP_BITS} bits, every radius")
        row[0].set_ylabel(f"{title}\nPrecision")
    handles, _ = figure.axes[0].get_legend_handles_labels()
    figure.legend(handles=handles, loc="outside upper center", ncols=len(METHODS), frameon=False)
    return figure


def sweeps(runner: Runner) -> Any:
    """Figures 2 and 3."""
    figure = new_figure(10, 7.5)
    panels = figure.subplots(len(TITLES), len(SWEEPS))
    for row, (task, title) in zip(panels, TITLES.items(), strict=True):
        for axes, sweep in zip(row, SWEEPS.values(), strict=True):
            for label, changes in sweep.items():
                scores = runner(Run(task, "lsh-jsd", SWEEP_BITS, **changes)).scores
                _precision_recall(axes, scores, label=label)
            baseline = runner(Run(task, "lsh", SWEEP_BITS)).scores
            _precision_recall(axes, baseline, label="lsh", color="black", linestyle="--")
        row[0].set_ylabel(f"{title}\nPrecision")
    for axes in panels[1]:
        axes.legend(frameon=False, fontsize="small")
    return figure


def _precision(scores: Retrieval) -> Any:
    """By radius, with a gap where nothing is retrieved."""
    return np.where(np.array(scores.answered_by_radius) > 0, scores.precision_by_radius, np.nan)


def _precision_recall(axes: Any, scores: Retrieval, **style: Any) -> None:
    axes.semilogx(scores.recall_by_radius, _precision(scores), nonpositive="mask", **style)
    axes.set(xlabel="Recall", ylim=(0, 1.03))
