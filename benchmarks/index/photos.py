"""The nearest of a million real codes at 90% recall, beside a scan and other binary indexes."""

from functools import cache
from pathlib import Path

import halfhash
from benchmarks.common.reporting import markdown_table
from benchmarks.index import contenders, photo_codes
from benchmarks.index.contenders import OURS
from benchmarks.index.measuring import Array, Contender, Queries, microseconds, scores, times

RECALL = 0.9
IVF_CELLS = (2048, 4096)


def with_nearest(queries: Array, codes: Array) -> Queries:
    return Queries(queries, halfhash.knn(queries, codes, 1)[1])


def index_of(codes: Array) -> halfhash.Index:
    index = halfhash.Index(n_bytes=codes.shape[1])
    index.add_codes(codes)
    return index


@cache
def build(data: Path) -> list[Contender]:
    codes = photo_codes.database(data, photo_codes.N_CODES)
    return [
        contenders.ours(index_of(codes)),
        *(contenders.faiss_binary_ivf(codes, n_cells) for n_cells in IVF_CELLS),
        contenders.faiss_binary_hnsw(codes, 16),
        contenders.faiss_binary_hashes(codes, 12, 20),
        contenders.usearch_graph(codes),
    ]


def report(data: Path) -> str:
    codes = photo_codes.database(data, photo_codes.N_CODES)
    tune, test = (with_nearest(half, codes) for half in photo_codes.queries(data))
    ours, *peers = build(data)
    searches = {("`halfhash.knn`", ""): contenders.our_scan(codes)}
    searches[f"{OURS}, by default", "effort 1"] = ours.at(1.0)
    missed = []
    for contender in (ours, *peers):
        if (value := contender.least_for(RECALL, tune)) is None:
            missed.append(f" {contender.name} did not reach the recall.")
        else:
            searches[contender.name, f"{contender.setting} {value:.3g}"] = contender.at(value)
    found = scores(searches, test)
    (our,) = (score for (name, _), score in found.items() if name == OURS)
    lines = [
        [
            *key,
            f"{score.recall:.3f}",
            microseconds(score.batch),
            times(score.batch / our.batch),
            microseconds(score.single),
            times(score.single / our.single),
        ]
        for key, score in found.items()
    ]
    speed_up = "halfhash's speed-up"
    heading = ["Search", "Setting", "Recall", "In a batch, µs", speed_up, "Singly, µs", speed_up]
    return (
        f"{markdown_table(heading, lines)}\n\n"
        f"{len(codes):,} codes. Each setting is the least that finds the nearest for {RECALL:.0%} "
        f"of {len(tune.values):,} queries, and the figures are from {len(test.values):,} others."
        f"{''.join(missed)}"
    )
