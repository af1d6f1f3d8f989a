"""Let `finally` blocks remove temporary files on SIGTERM and SIGHUP, as they do on Ctrl-C."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager

_SIGNALS = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]


@contextmanager
def unwind_on_termination() -> Iterator[None]:
    """On SIGTERM or SIGHUP, unwind the block, and then exit with that signal.

    A signal that is handled or ignored, as under nohup, is left alone. Only the main thread can
    install a handler.
    """
    is_main = threading.current_thread() is threading.main_thread()
    taken = [n for n in _SIGNALS if is_main and signal.getsignal(n) == signal.SIG_DFL]
    received: list[int] = []

    def unwind(number: int, _: object) -> None:
        received.append(number)
        if len(received) == 1:  # A second signal must not interrupt the clean-up.
            raise SystemExit(128 + number)

    try:
        for number in taken:
            signal.signal(number, unwind)
        yield
    finally:
        for number in taken:
            signal.signal(number, signal.SIG_DFL)
        if received:
            signal.raise_signal(received[0])
