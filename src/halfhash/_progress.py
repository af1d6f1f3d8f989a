"""Progress reporting for long tasks. Nothing is shown unless `shown_by` sets a display."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar

Advance = Callable[[int], None]
Display = Callable[[str, int], AbstractContextManager[Advance]]


def no_display(description: str, total: int) -> AbstractContextManager[Advance]:
    return nullcontext(lambda steps: None)


_display: ContextVar[Display] = ContextVar("display", default=no_display)


def task(description: str, total: int) -> AbstractContextManager[Advance]:
    """Start a task of `total` steps. The block gets a function to call with the steps done."""
    return _display.get()(description, total)


@contextmanager
def shown_by(display: Display) -> Iterator[None]:
    token = _display.set(display)
    try:
        yield
    finally:
        _display.reset(token)
