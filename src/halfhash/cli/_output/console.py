"""Print results to stdout, and everything else to stderr. Text is never read as markup."""

import json
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import asdict
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from halfhash._progress import Advance, Display

if TYPE_CHECKING:
    from rich.progress import Progress

    from halfhash import Model
    from halfhash.evaluation import CodingTime, DeviceReport


def print_line(text: str = "") -> None:
    print(_printable(text, sys.stdout.encoding), flush=True)


def print_stderr(text: str) -> None:
    print(_printable(text, sys.stderr.encoding), file=sys.stderr, flush=True)


def print_json(value: Any) -> None:
    print_line(json.dumps(value, indent=2))


def json_fields(result: Any) -> dict[str, Any]:
    """Convert a dataclass that has a fingerprint to the fields that `--json` prints."""
    return asdict(result) | {"fingerprint": as_hex(result.fingerprint)}


def print_json_by_model(models: Mapping[str, "Model"], results: Mapping[str, Any]) -> None:
    """Each result is a dataclass, or its fields."""
    fields = {name: r if isinstance(r, dict) else asdict(r) for name, r in results.items()}
    print_json(
        [
            {"model": name, "fingerprint": as_hex(model.fingerprint), **fields[name]}
            for name, model in models.items()
        ]
    )


def is_stdout(path: Path | None) -> bool:
    with suppress(OSError):
        return path is not None and path.samefile("/dev/stdout")
    return False


def print_written(path: Path, content: str, beside: Path | None = None) -> None:
    """Confirm an output file, unless it or the command's other output, `beside`, is stdout."""
    if not (is_stdout(path) or is_stdout(beside)):
        print_line(f"Wrote {path}: {content}.")


def print_timing_heading(title: str, timed: "CodingTime | DeviceReport", unit: str) -> None:
    rows = f"{plural(timed.n_rows, 'row')} of {timed.n_features:,} {timed.dtype}"
    print_line(f"{title}: {rows} to {plural(timed.n_bits, 'bit')}, in {unit} a row\n")


def print_fields(fields: Mapping[str, object]) -> None:
    width = max(map(len, fields))
    for name, value in fields.items():
        print_line(f"{name:{width}}  {value}")


def print_table(
    header: Sequence[str], rows: Iterable[Sequence[str]], text_columns: int = 1
) -> None:
    """The first `text_columns` are aligned left, and the numbers after them right."""
    from rich import box
    from rich.console import Console
    from rich.table import Table

    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 1, 0, 0))
    for place, title in enumerate(header):
        table.add_column(
            title, justify="left" if place < text_columns else "right", overflow="fold"
        )
    for row in rows:
        table.add_row(*(_printable(cell, sys.stdout.encoding) for cell in row))
    Console(markup=False, emoji=False, highlight=False).print(table)


def one_line(name: object) -> str:
    """A name of the user's, which must not pass for lines of the output."""
    return str(name).replace("\n", "\\n")


def plural(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def as_hex(fingerprint: int) -> str:
    """Format as hexadecimal. JSON gets this text too, since many parsers round 64-bit numbers."""
    return f"{fingerprint:#018x}"


def progress_bars() -> Display:
    """A display with one bar for each running task, if stderr is a terminal."""
    bars = cache(_new_bars)

    @contextmanager
    def display(description: str, total: int) -> Iterator[Advance]:
        if not sys.stderr.isatty():
            yield lambda steps: None
            return
        progress = bars()
        bar = progress.add_task(description, total=total)
        progress.start()
        try:
            yield partial(progress.advance, bar)
        finally:
            progress.remove_task(bar)
            if not progress.tasks:
                progress.stop()

    return display


def _new_bars() -> "Progress":
    from rich import progress
    from rich.console import Console

    return progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        progress.TimeRemainingColumn(),
        console=Console(stderr=True, markup=False, emoji=False, highlight=False),
        transient=True,
        redirect_stdout=False,
        # Drawing takes the GIL, so it is kept rare enough not to disturb a timing.
        refresh_per_second=4,
    )


def _printable(text: str, encoding: str | None) -> str:
    """Escape control codes, and characters that the terminal's encoding lacks."""
    shown = "".join(c if c.isprintable() or c == "\n" else ascii(c)[1:-1] for c in text)
    encoding = encoding or "utf-8"  # A StringIO has none.
    return shown.encode(encoding, "backslashreplace").decode(encoding)
