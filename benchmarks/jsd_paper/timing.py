"""The paper's Tables 2 and 3, on CIFAR-10 GIST with semantic labels."""

from collections.abc import Callable
from functools import partial
from timeit import repeat

import numpy as np

import halfhash
from benchmarks.common.reporting import markdown_table
from benchmarks.jsd_paper import published
from benchmarks.jsd_paper.runs import Runner
from halfhash._threads import thread_count
from halfhash.bindings import Spec
from halfhash.evaluation import best_batch_times
from halfhash.trainer import JSD, LSH
from halfhash.trainer._labels.labels import Labels
from halfhash.trainer._linalg.centred import CentredRows
from halfhash.trainer._linalg.hyperplanes import Hyperplanes
from halfhash.trainer._selection.jsd import select_by_jsd
from halfhash.trainer._selection.pool import CandidatePool

_BITS = 64


def steps(runner: Runner) -> str:
    """Table 2."""
    preparation, selection = _time_steps(runner)
    return "\n\n".join(
        markdown_table(
            [title, *(f"{size:,}" for size in printed)],
            [["The paper's", *printed.values()], ["halfhash", *(f"{s:.2f}" for s in seconds)]],
        )
        for title, printed, seconds in (
            ("Seconds to prepare, by candidates", published.PREPARATION, preparation),
            ("Seconds to select, by bits", published.SELECTION, selection),
        )
    )


def methods(runner: Runner) -> str:
    """Table 3, as ratios. Other pages give halfhash's own times for every method."""
    coding = {name: _coding_ns(runner, name) for name in published.TIMES}
    rows = (
        [
            f"`{name}`",
            f"{coding[name] / coding['rhalf-jsd']:.1f}",
            f"{ns / published.TIMES['rhalf-jsd'][0]:.0f}",
            f"{ns:,}",
            f"{seconds:,.1f}",
        ]
        for name, (ns, seconds) in published.TIMES.items()
    )
    printed = ("The paper's ratio", "The paper's coding, ns a row", "The paper's training, s")
    return markdown_table(["Method", "Coding time / that of `rhalf-jsd`", *printed], rows)


def _time_steps(runner: Runner) -> tuple[list[float], list[float]]:
    X, threads, rng = runner.cifar.X, thread_count(None), np.random.default_rng(0)
    linear = Hyperplanes(CentredRows(X, threads), "auto", _BITS)
    own = Spec.of(X.shape[1], linear.random_bits(_BITS, rng))
    pools = [CandidatePool(own, linear, count, rng) for count in published.PREPARATION]
    preparation = [_best(partial(pool.candidates, X, threads)) for pool in pools]
    # The last pool is the largest, and the one that the paper selects from.
    candidates, labels = pools[-1].candidates(X, threads), Labels.of(X, runner.cifar.y, None, rng)
    share = JSD(LSH()).min_cell_share
    choose = partial(
        select_by_jsd, candidates, labels, min_cell_share=share, rng=rng, threads=threads
    )
    return preparation, [_best(partial(choose, bits)) for bits in published.SELECTION]


def _best(work: Callable[[], object]) -> float:
    return min(repeat(work, repeat=3, number=1))


def _coding_ns(runner: Runner, method: str) -> float:
    """Nanoseconds to code a row."""
    data = runner.cifar
    model = halfhash.train(data.X, data.y, method, _BITS)
    return best_batch_times([model], data.X)[model.fingerprint]
