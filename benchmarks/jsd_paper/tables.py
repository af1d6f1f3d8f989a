"""The accuracy tables, as Markdown. Every score is in per cent."""

from collections.abc import Iterator
from itertools import product

import numpy as np

from benchmarks.common.reporting import markdown_table
from benchmarks.jsd_paper import published
from benchmarks.jsd_paper.published import BITS, METHODS
from benchmarks.jsd_paper.runs import TITLES, Run, Runner
from halfhash.evaluation import Retrieval

_MEASURES = ("Radius-3 precision", "Queries answered", "Ranking mAP")
_SEEDS = range(5)
_HELD_OUT_BITS = 32
SWEEP_BITS = 32
# Figures 2 and 3: each varies one setting of `lsh-jsd`, from the default to the worst.
SWEEPS = {
    "candidates": {
        "10,000 candidates": {},
        "1,000 candidates": {"candidates": 1_000},
        "200 candidates": {"candidates": 200},
    },
    "noise": {
        "no random labels": {},
        "20% random labels": {"noisy": 20},
        "50% random labels": {"noisy": 50},
        "80% random labels": {"noisy": 80},
    },
    "partial": {
        "all rows labelled": {},
        "10% labelled": {"unlabelled": 90},
        "1% labelled": {"unlabelled": 99},
    },
}


def pair(method: str) -> tuple[str, str]:
    return method, f"{method}-jsd"


def measures(scores: Retrieval) -> tuple[float, float, float]:
    return (
        100 * scores.radius3_precision,
        100 * scores.radius3_answered,
        100 * scores.mean_average_precision,
    )


def bits_from_method(runner: Runner) -> str:
    """The paper's Table 1."""
    rows = (
        [
            f"`{method}-jsd`",
            ", ".join(map(str, printed)),
            *(
                ", ".join(str(runner(Run(task, f"{method}-jsd", n)).bits_from_method) for n in BITS)
                for task in TITLES
            ),
        ]
        for method, printed in published.BITS_FROM_METHOD.items()
    )
    return markdown_table(["Method", "The paper's", *TITLES.values()], rows)


def panel(runner: Runner, task: str) -> str:
    """One panel of the paper's Table 4."""
    rows = []
    for method, (column, bits) in product(METHODS, enumerate(BITS)):
        plain, chosen = (published.RADIUS3[task][name][column] for name in pair(method))
        cells = [_versus(plain, chosen, places=2), *_pair_cells(runner, task, method, bits)]
        rows.append([f"`{method}`", bits, *cells])
    return markdown_table(["X / X-jsd", "Bits", "The paper's", *_MEASURES], rows)


def held_out(runner: Runner) -> str:
    rows = ([f"`{m}`", *_pair_cells(runner, "sift-held-out", m, _HELD_OUT_BITS)] for m in METHODS)
    return markdown_table(["X / X-jsd", *_MEASURES], rows)


def wins(runner: Runner) -> str:
    """How often X-jsd scores above X, over the pairs of each panel."""
    rows = []
    for task, title in TITLES.items():
        printed = np.array([[published.RADIUS3[task][name] for name in pair(m)] for m in METHODS])
        own = np.array(
            [
                [measures(runner(Run(task, name, bits)).scores) for name in pair(method)]
                for method, bits in product(METHODS, BITS)
            ]
        )
        counts = [(printed[:, 1] > printed[:, 0]).sum(), *(own[:, 1] > own[:, 0]).sum(axis=0)]
        rows.append([title, *(f"{count} of {len(own)}" for count in counts)])
    return markdown_table(["X-jsd is above X", "The paper's", *_MEASURES], rows)


def over_seeds(runner: Runner) -> str:
    cases = [
        *(("The paper's", "sift", bits) for bits in (8, 16, 32)),
        ("Held-out queries", "sift-held-out", _HELD_OUT_BITS),
        ("k-means labels", "sift-kmeans", _HELD_OUT_BITS),
    ]
    rows = []
    for (title, task, bits), method in product(cases, ("lsh", "rhalf")):
        plain, chosen = (
            np.array([measures(runner(Run(task, name, bits, seed)).scores) for seed in _SEEDS]).T
            for name in pair(method)
        )
        cells = (
            " / ".join(f"{values.mean():.1f} ± {values.std():.1f}" for values in both)
            for both in zip(plain, chosen, strict=True)
        )
        ahead = f"{np.count_nonzero(chosen[0] > plain[0])} of {len(_SEEDS)}"
        rows.append([title, bits, f"`{method}`", *cells, ahead])
    heading = ["Protocol", "Bits", "X / X-jsd", *_MEASURES, "Seeds with X-jsd above, at radius 3"]
    return markdown_table(heading, rows)


def sweeps(runner: Runner) -> str:
    def cells(method: str, changes: dict[str, int]) -> Iterator[str]:
        for task in TITLES:
            scores = runner(Run(task, method, SWEEP_BITS, **changes)).scores
            yield ", ".join(f"{value:.1f}" for value in measures(scores))

    varied = {name: c for sweep in SWEEPS.values() for name, c in sweep.items() if c}
    rows = [
        ["`lsh-jsd`", *cells("lsh-jsd", {})],
        *([name, *cells("lsh-jsd", changes)] for name, changes in varied.items()),
        ["`lsh`", *cells("lsh", {})],
    ]
    return markdown_table(["", *TITLES.values()], rows)


def _pair_cells(runner: Runner, task: str, method: str, bits: int) -> Iterator[str]:
    plain, chosen = (measures(runner(Run(task, name, bits)).scores) for name in pair(method))
    return map(_versus, plain, chosen)


def _versus(plain: float, chosen: float, places: int = 1) -> str:
    return f"{plain:.{places}f} / {chosen:.{places}f}{' ↓' if chosen < plain else ''}"
