"""Search by rows with an `autoencoder` model, beside FAISS's fast scan of codes as long."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from sklearn.preprocessing import normalize

import halfhash
from benchmarks.common.datasets import cifar10_gist
from benchmarks.common.reporting import markdown_table
from benchmarks.common.sift10k import paper_protocol
from benchmarks.index import contenders
from benchmarks.index.contenders import OURS
from benchmarks.index.measuring import Array, Queries, Score, microseconds, scores, timed, times
from halfhash.evaluation import true_neighbors

K = 10
N_QUERIES = 500
# The ways in which FAISS can run a fast scan: in blocks of queries or not, by heap or reservoir.
_FAST_SCANS = (12, 13, 14, 15)


@dataclass(frozen=True)
class Case:
    name: str
    metric: str
    n_bits: int
    # From the data folder to the stored rows and the queries.
    read: Callable[[Path], tuple[Array, Array]]

    @property
    def fast_scan(self) -> str:
        return f"PQ{self.n_bits // 4}x4fs"


def _embeddings(path: Path) -> tuple[Array, Array]:
    """Unit rows, so that Euclidean neighbours are also those by cosine."""
    rows = normalize(np.load(path).astype(np.float32))
    return rows[N_QUERIES:], rows[:N_QUERIES]


def _sift(data: Path) -> tuple[Array, Array]:
    protocol = paper_protocol(data / "siftsmall")
    return protocol.base, protocol.queries


def _gist(data: Path) -> tuple[Array, Array]:
    dataset = cifar10_gist(data)
    return dataset.X, dataset.queries[:N_QUERIES]


MINILM = Case("all-MiniLM-L6-v2", "cosine", 384, lambda data: _embeddings(data / "minilm.npy"))
GIST = Case("CIFAR-10 GIST", "l2", 256, _gist)
OTHERS = (
    Case("SIFT10K", "l2", 128, _sift),
    GIST,
    Case("e5-small-v2", "cosine", 384, lambda data: _embeddings(data / "e5.npy")),
)


@dataclass(frozen=True, eq=False)
class Built:
    rows: Array
    queries: Queries
    index: halfhash.Index
    training_seconds: float
    adding_seconds: float


@cache
def build(case: Case, data: Path) -> Built:
    rows, queries = (np.ascontiguousarray(part, np.float32) for part in case.read(data))
    model, training = timed(
        lambda: halfhash.train(rows, method="autoencoder", n_bits=case.n_bits, n_jobs=1)
    )
    index = halfhash.Index(model, case.metric)
    _, adding = timed(lambda: index.add(rows))
    return Built(rows, Queries(queries, true_neighbors(rows, queries, K)), index, training, adding)


def embeddings(data: Path) -> str:
    return _report([MINILM], data)


def other_rows(data: Path) -> str:
    return _report(list(OTHERS), data)


def _report(cases: list[Case], data: Path) -> str:
    searching = ["Rows", "Index", f"Recall@{K}", "In a batch, µs", "Speed-up", "Singly, µs"]
    building = ["Rows", "Training, s", "Rows added a second", "Bytes for each further row", "File"]
    lines = [line for case in cases for line in _searching(case, build(case, data))]
    return (
        f"{markdown_table([*searching, 'Speed-up'], lines)}\n\n"
        f"{markdown_table(building, (_building(case, build(case, data)) for case in cases))}"
    )


def _searching(case: Case, built: Built) -> list[list[str]]:
    ours, peer = contenders.ours(built.index), contenders.faiss_rows(case.fast_scan, built.rows)
    efforts = {OURS: ours.at(1.0), f"{OURS}, `effort=inf`": ours.at(np.inf)}
    scans = {str(way): contenders.faiss_search(peer, implem=way) for way in _FAST_SCANS}
    found = scores(efforts | scans, built.queries)
    recalls, batches, singles = zip(*(found.pop(way) for way in scans), strict=True)
    best = found[f"FAISS `{case.fast_scan}`"] = Score(max(recalls), min(batches), min(singles))
    n_rows, n_features = built.rows.shape
    title = f"{case.name}: {n_rows:,} x {n_features}, {case.n_bits // 8} bytes, {case.metric}"
    return [
        [
            title if name == OURS else "",
            name,
            f"{score.recall:.3f}",
            microseconds(score.batch),
            times(best.batch / score.batch),
            microseconds(score.single),
            times(best.single / score.single),
        ]
        for name, score in found.items()
    ]


def _building(case: Case, built: Built) -> list[str]:
    """The file grows by its cells too, so compare it with that of an index with no rows."""
    size = len(built.index.to_bytes())
    empty_size = len(halfhash.Index(built.index.model, case.metric).to_bytes())
    return [
        case.name,
        f"{built.training_seconds:.1f}",
        f"{len(built.rows) / built.adding_seconds:,.0f}",
        f"{(size - empty_size) / len(built.rows):.1f}",
        f"{size / 1e6:.2f} MB",
    ]
