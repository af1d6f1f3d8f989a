"""The tables of docs/benchmarks/codes.md."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import groupby

from benchmarks.common.reporting import markdown_table
from benchmarks.page.rows import Row, row
from benchmarks.scaling.bsh import Run as BSHRun
from benchmarks.scaling.large_files import Run as FileRun
from benchmarks.suites.run import Suite


def _duration(seconds: float) -> str:
    for unit, size in (("s", 1.0), ("ms", 1e-3), ("µs", 1e-6)):
        if seconds >= size:
            return f"{seconds / size:.2f} {unit}"
    return f"{seconds * 1e9:.{1 if seconds >= 2e-9 else 3}f} ns"


def _ratio(ratio: float) -> str:
    return f"{ratio:.{0 if ratio >= 20 else 1 if ratio >= 2 else 2}f}x"


def _cells(found: Row) -> dict[str, str]:
    limit = found.limit
    return {
        "Kernel": "" if found.subject == "halfhash" else found.subject,
        "Time": _duration(found.seconds),
        "Fastest peer": f"{_duration(found.peer_seconds)}, {found.peer}",
        "Speed-up": f"**{_ratio(found.peer_seconds / found.seconds)}**",
        "Hardware limit": f"{_duration(limit.seconds)}, {limit.cause}" if limit else "",
        "Time / hardware limit": _ratio(found.seconds / limit.seconds) if limit else "",
    }


def speed(rows: Iterable[Row]) -> str:
    """A case is named once, and empty columns are left out."""
    table = [
        {"Case": "" if place else case, **_cells(found)}
        for case, group in groupby(rows, lambda found: found.case)
        for place, found in enumerate(group)
    ]
    heading = [title for title in table[0] if any(cells[title] for cells in table)]
    return markdown_table(heading, ([cells[title] for title in heading] for cells in table))


def training(suite: Suite) -> str:
    times = suite.times
    compared = speed(row(times, case, "halfhash", ["NumPy"]) for case, by in times if by == "NumPy")
    large = (
        [job, case, f"{times[case, job]:.1f}", f"{megabytes:,}"]
        for (case, job), megabytes in suite.megabytes.items()
    )
    heading = "On two threads", "Rows", "Seconds", "Peak MB"
    return f"{compared}\n\n{markdown_table(heading, large)}"


def methods(costs: Mapping[str, tuple[float, int]]) -> str:
    rows = ([f"`{name}`", f"{seconds:.1f}", f"{mb:,}"] for name, (seconds, mb) in costs.items())
    return markdown_table(["Method", "Seconds", "Peak MB"], rows)


def bsh(runs: Sequence[BSHRun]) -> str:
    rows = (
        [
            large.tagging,
            f"{large.n_sets:,}",
            *(f"{run.seconds:.1f} s, {run.megabytes:,} MB" for run in (large, small)),
            f"{large.seconds / small.seconds:.1f}x",
        ]
        for small, large in zip(runs[::2], runs[1::2], strict=True)
    )
    heading = "Tags", "Distinct tag sets", "All rows", "A tenth of the rows", "Time, all / a tenth"
    return markdown_table(heading, rows)


def large_files(runs: Sequence[FileRun]) -> str:
    rows = (
        [
            f"`{large.suffix}`",
            *map(_duration, (small.seconds, large.seconds, large.copy_seconds)),
            f"{large.seconds / small.seconds:.1f}x",
            f"{large.megabytes:.0f}",
        ]
        for small, large in zip(runs[::2], runs[1::2], strict=True)
    )
    heading = "Input", "1M rows", "10M rows", "I/O alone, 10M", "Time, 10M / 1M", "Private MB, 10M"
    return markdown_table(heading, rows)
