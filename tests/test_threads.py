import threading
import time

import pytest

from halfhash._threads import map_slices


def test_an_interruption_drops_the_waiting_slices_and_ends_the_threads():
    begun, threads = [], set(threading.enumerate())

    def work(part):
        begun.append(part)
        if part.start == 2:
            raise KeyboardInterrupt
        time.sleep(0.01)

    with pytest.raises(KeyboardInterrupt):
        map_slices(work, 2000, 1, threads=2)
    assert len(begun) < 2000
    assert set(threading.enumerate()) <= threads
