"""The tables of `halfhash evaluate`."""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

from numpy.typing import NDArray

from halfhash.cli._output.console import plural, print_line, print_table

if TYPE_CHECKING:
    from halfhash.evaluation import Matching, Retrieval

_SIFT_BYTES = 128
_RADII_SHOWN = 8


def print_matching(results: Mapping[str, "Matching"]) -> None:
    first = next(iter(results.values()))
    baselines = ("SIFT", _SIFT_BYTES, first.sift), ("RootSIFT", 4 * _SIFT_BYTES, first.root_sift)
    rows = [
        *((name, -(-result.n_bits // 8), result) for name, result in results.items()),
        *((name, size, score) for name, size, score in baselines if score),
    ]
    pairs = plural(first.n_pairs, "image pair")
    sequences = plural(len(first.by_sequence), "sequence")
    print_line(f"Matching score (mean average precision) on {pairs} in {sequences}:\n")
    print_table(
        ["Descriptor", "Bytes", "Score"],
        ([name, str(size), f"{r.mean_average_precision:.3f}"] for name, size, r in rows),
    )
    if len(first.by_sequence) > 1:
        print_line()
        print_table(
            ["Sequence", *(name for name, _, _ in rows)],
            ([s, *_format_scores(r.by_sequence[s] for _, _, r in rows)] for s in first.by_sequence),
        )


def print_retrieval(results: Mapping[str, "Retrieval"], neighbors: NDArray[Any] | None) -> None:
    first = next(iter(results.values()))
    truth = (
        "the rows that share a class or tag"
        if neighbors is None
        else plural(neighbors.shape[1], "true neighbour")
    )
    print_line(f"Each query looks for {truth} in a database of {plural(first.n_database, 'row')}.")
    print_line(f"Queries scored: {first.n_queries:,}. With no relevant row: {first.n_skipped:,}.\n")
    print_table(
        ["Model", "Bits", "mAP", *(f"R@{k}" for k in first.recall_at), "P(r<=3)", "Answered"],
        (
            [
                name,
                str(r.n_bits),
                *_format_scores([r.mean_average_precision, *r.recall_at.values()]),
                *_format_scores([r.radius3_precision, r.radius3_answered]),
            ]
            for name, r in results.items()
        ),
    )
    print_line(
        "\nmAP ranks by Hamming distance, with ties to the lower index. R@k is recall in the top k."
    )
    print_line(
        "P(r<=3) is mean precision over radii 0 to 3, for the share of queries answered there."
    )
    for name, r in results.items():
        print_line(f"\n{name}, by radius:\n")
        print_table(
            ["Radius", "Precision", "Recall", "Answered"],
            (_at_radius(r, radius) for radius in _radii(r.n_bits)),
            text_columns=0,
        )


def _at_radius(result: "Retrieval", radius: int) -> list[str]:
    curves = result.precision_by_radius, result.recall_by_radius, result.answered_by_radius
    precision, *others = _format_scores(curve[radius] for curve in curves)
    return [str(radius), precision if result.answered_by_radius[radius] else "-", *others]


def _radii(n_bits: int) -> list[int]:
    """0 to 3, then even steps up to half the bits, where unrelated codes lie."""
    steps = (n_bits * step // (2 * _RADII_SHOWN) for step in range(_RADII_SHOWN + 1))
    return sorted({*range(min(3, n_bits) + 1), *steps})


def _format_scores(values: Iterable[float]) -> list[str]:
    return [f"{value:.3f}" for value in values]
