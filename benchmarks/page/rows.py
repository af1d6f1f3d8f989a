"""The timings that the page shows, each with its fastest peer and its hardware limit."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from benchmarks.common.limits import Limit, Peaks, compute_limits
from benchmarks.suites import cases
from benchmarks.suites.cases import FASTEST, KERNELS, PEERS, READING, ROW_BY_ROW
from benchmarks.suites.run import Times

VECTOR_KERNELS = [kernel for kernel in reversed(KERNELS) if kernel != "scalar"]


@dataclass(frozen=True)
class Row:
    case: str
    subject: str
    seconds: float
    peer: str
    peer_seconds: float
    limit: Limit | None


def row(
    times: Times, case: str, subject: str, peers: Iterable[str], limits: Iterable[Limit] = ()
) -> Row:
    peer_seconds, peer = min((times[case, name], name) for name in peers)
    return Row(case, subject, times[case, subject], peer, peer_seconds, max(limits, default=None))


def encoding(times: Times) -> Iterator[Row]:
    for case in cases.ENCODINGS:
        read = Limit(times[case.name, READING], "read")
        subjects = [FASTEST] if case in cases.EMBEDDINGS else VECTOR_KERNELS
        row_by_row = [ROW_BY_ROW] if case in (cases.UINT8_SIFT, cases.GIST) else []
        for subject in subjects + row_by_row:
            yield row(times, case.name, subject, PEERS, [read])


def projections(times: Times, peaks: Peaks) -> Iterator[Row]:
    for case in cases.PROJECTIONS:
        in_full = case in (cases.INT8_PROJECTION, cases.FLOAT_PROJECTION)
        for subject in [*VECTOR_KERNELS, ROW_BY_ROW] if in_full else [FASTEST]:
            kernel = FASTEST if subject == ROW_BY_ROW else subject
            limits = compute_limits(peaks, kernel, *case.products)
            yield row(times, case.name, subject, PEERS, limits)


def search(times: Times, peaks: Peaks) -> Iterator[Row]:
    for case in cases.SEARCHES:
        read = Limit(times[case.name, READING], "read")
        peers = [peer for peer in (*cases.FAISS, cases.OPENCV) if (case.name, peer) in times]
        for kernel in VECTOR_KERNELS:
            limits = [read, *compute_limits(peaks, kernel, "count", case.n_bits)]
            yield row(times, case.name, kernel, peers, limits)


def calls(times: Times) -> Iterator[Row]:
    for case in cases.ROW_TYPES:
        empty = Limit(times[case, cases.EMPTY_CALL], cases.EMPTY_CALL)
        yield row(times, case, "halfhash", PEERS, [empty])
    yield row(times, cases.START_UP, "halfhash", [cases.IMPORT_NUMPY])
