"""Reproduce the BSH paper, and write docs/papers/bsh.md and the table of every method."""

from collections.abc import Callable
from functools import partial

from benchmarks.bsh_paper import plots, tables
from benchmarks.bsh_paper.runs import TITLES, Runner
from benchmarks.common.reporting import DOCS, fill_page, parse_sections, save_small_png

TABLES: dict[str, Callable[[Runner], str]] = {
    **{dataset: partial(tables.accuracy, dataset=dataset) for dataset in TITLES},
    "printed": lambda _: tables.printed(),
    "times": tables.training_times,
    **{f"kept-{bits}": partial(tables.selection, bits=bits) for bits in (32, 8)},
}


def main() -> None:
    sections = [*TABLES, "bsh-selection", "choosing"]
    names, data = parse_sections("benchmarks.bsh_paper", __doc__, sections)
    runner = Runner(data)
    for name in names:
        if name == "bsh-selection":
            save_small_png(plots.bit_selection(runner), DOCS / f"images/{name}.png")
        elif name == "choosing":
            fill_page(DOCS / "reference/methods.md", {"methods": tables.every_method(runner)})
        else:
            fill_page(DOCS / "papers/bsh.md", {name: TABLES[name](runner)})


if __name__ == "__main__":
    main()
