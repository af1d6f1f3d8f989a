"""The tables, as Markdown."""

from itertools import product

import numpy as np

from benchmarks.bsh_paper import published
from benchmarks.bsh_paper.published import BITS
from benchmarks.bsh_paper.runs import DATABASES, FULL_BITS, ORDERS, TIMED_DATASET, TITLES, Runner
from benchmarks.common.reporting import markdown_table
from halfhash.trainer import METHODS

COMPARED = [method for method in published.METHODS if method in METHODS]


def accuracy(runner: Runner, dataset: str) -> str:
    """The paper's Tables 1 and 2, for one data set. The best of each column is bold."""
    scores = {m: [runner.trained(dataset, m, bits) for bits in BITS] for m in COMPARED}
    columns = []
    for database, place in product(DATABASES, range(len(BITS))):
        means = {m: s[place][database].mean() for m, s in scores.items() if database in s[place]}
        cells = {m: f"{mean:.3f}" for m, mean in means.items()}
        best = f"{max(means.values()):.3f}"
        columns.append(
            [f"**{best}**" if cells.get(m) == best else cells.get(m, "") for m in scores]
        )
    spreads = (max(np.ptp(v) for each in s for v in each.values()) for s in scores.values())
    rows = zip((f"`{m}`" for m in scores), *columns, (f"{s:.3f}" for s in spreads), strict=True)
    titles = (f"{name.title()}, {bits}" for name, bits in product(DATABASES, BITS))
    return markdown_table([TITLES[dataset], *titles, "Seed range"], rows)


def printed() -> str:
    rows = (
        [f"`{m}`", *(f"{t[m][0]:.3f} to {t[m][-1]:.3f}" for t in published.MAP.values())]
        for m in published.METHODS
    )
    return markdown_table(["The paper's, 8 to 64 bits", *published.MAP], rows)


def training_times(runner: Runner) -> str:
    """Table 3. `make bench` times every method at FULL_BITS."""
    shorter = [bits for bits in BITS if bits < FULL_BITS]
    rows = (
        [
            f"`{method}`",
            *(f"{runner.training_seconds(method, bits):.1f}" for bits in shorter),
            ", ".join(f"{seconds:.0f}" for seconds in published.SECONDS[method]),
        ]
        for method in COMPARED
    )
    titles = (f"{bits} bits" for bits in shorter)
    return markdown_table(["Seconds", *titles, "The paper's, 8 to 64 bits"], rows)


def selection(runner: Runner, bits: int) -> str:
    """Figure 2 at one length, with the mean over the data sets."""
    means = np.array(
        [
            [[scores[database].mean() for database in DATABASES] for scores in row]
            for row in (
                [runner.trained(name, "bsh", bits), *(runner.kept(name, o)[bits] for o in ORDERS)]
                for name in TITLES
            )
        ]
    )
    rows = (
        [title, *(f"{encoded:.3f} / {learned:.3f}" for encoded, learned in row)]
        for title, row in zip([*TITLES.values(), "Mean"], [*means, means.mean(0)], strict=True)
    )
    return markdown_table([f"{bits} bits", "Trained directly", *ORDERS.values()], rows)


def every_method(runner: Runner) -> str:
    """On two data sets and one seed, since some of these methods take long to train."""
    rows = []
    for method in METHODS:
        cost = runner.cost(method)
        small = runner.trained("scene", method, FULL_BITS, n_seeds=1)
        rows.append(
            [
                f"`{method}`",
                " / ".join(f"{score:.3f}" for (score,) in small.values()),
                " / ".join(f"{score:.3f}" for score in cost.scores.values()),
                f"{cost.blob_bytes / 1000:,.1f}",
                f"{cost.coding_ns:,.0f}",
            ]
        )
    scores = (f"mAP, {TITLES[name]}" for name in ("scene", TIMED_DATASET))
    return markdown_table(["Method", *scores, "Model, kB", "Coding, ns a row"], rows)
