"""Reproduce the JSD paper, and write the tables and plots of docs/papers/jsd.md."""

from collections.abc import Callable
from functools import partial

from benchmarks.common.reporting import DOCS, fill_page, parse_sections, save_small_png
from benchmarks.jsd_paper import plots, tables, timing
from benchmarks.jsd_paper.runs import TITLES, Runner

TABLES: dict[str, Callable[[Runner], str]] = {
    **{task: partial(tables.panel, task=task) for task in TITLES},
    "wins": tables.wins,
    "held-out": tables.held_out,
    "seeds": tables.over_seeds,
    "sweeps": tables.sweeps,
    "bits-from-method": tables.bits_from_method,
    "steps": timing.steps,
    "times": timing.methods,
}
PLOTS = {"jsd-precision": plots.precision_by_bits, "jsd-sweeps": plots.sweeps}


def main() -> None:
    names, data = parse_sections("benchmarks.jsd_paper", __doc__, [*TABLES, *PLOTS])
    runner = Runner(data)
    for name in names:
        if name in PLOTS:
            save_small_png(PLOTS[name](runner), DOCS / f"images/{name}.png")
        else:
            fill_page(DOCS / "papers/jsd.md", {name: TABLES[name](runner)})


if __name__ == "__main__":
    main()
