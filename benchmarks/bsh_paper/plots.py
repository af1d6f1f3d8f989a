"""The paper's Figure 2."""

from typing import Any

from benchmarks.bsh_paper.published import BITS
from benchmarks.bsh_paper.runs import DATABASES, ORDERS, TITLES, Runner
from halfhash.evaluation import new_figure


def bit_selection(runner: Runner) -> Any:
    """One column for each data set, and one row for each kind of database."""
    figure = new_figure(10, 5.2)
    panels = figure.subplots(len(DATABASES), len(TITLES), sharex=True)
    for column, (dataset, title) in zip(panels.T, TITLES.items(), strict=True):
        curves = {label: runner.kept(dataset, order) for order, label in ORDERS.items()}
        direct = {bits: runner.trained(dataset, "bsh", bits) for bits in BITS}
        for axes, database in zip(column, DATABASES, strict=True):
            for label, curve in curves.items():
                means = [scores[database].mean() for scores in curve.values()]
                axes.plot(list(curve), means, marker=".", label=label)
            means = [scores[database].mean() for scores in direct.values()]
            axes.plot(BITS, means, "k--x", linewidth=1, label="Trained directly")
        column[0].set_title(title)
        column[-1].set(xlabel="Bits", xticks=BITS)
    for axes, database in zip(panels[:, 0], DATABASES, strict=True):
        axes.set_ylabel(f"mAP, {database} database")
    handles, _ = figure.axes[0].get_legend_handles_labels()
    figure.legend(handles=handles, loc="outside upper center", ncols=len(handles), frameon=False)
    return figure
