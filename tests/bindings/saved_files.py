"""What the tests of an index's and a gallery's files share."""

import copy
import pickle
import signal
import subprocess
import sys

import pytest

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX files and signals")
# At the limit on a file's size, the signal kills the process, or else the write fails.
stops = pytest.mark.parametrize("handler", ["SIG_DFL", "SIG_IGN"], ids=["killed", "disk full"])


def through_a_file(saved, path):
    saved.save(path)
    return type(saved).load(path)


COPIES = {
    "file": through_a_file,
    "bytes": lambda saved, _: type(saved).from_bytes(saved.to_bytes()),
    "pickle": lambda saved, _: pickle.loads(pickle.dumps(saved)),
    "pickle of a mapping": lambda *given: pickle.loads(pickle.dumps(through_a_file(*given))),
    "copy": lambda saved, _: copy.copy(saved),
}

SAVE_PAST_A_LIMIT = """
import pickle, resource, signal, sys
new = pickle.load(sys.stdin.buffer)
signal.signal(signal.SIGXFSZ, getattr(signal, sys.argv[2]))
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
resource.setrlimit(resource.RLIMIT_FSIZE, (10_000, 10_000))
new.save(sys.argv[1])
"""


def assert_a_stopped_save_is_safe(old, new, path, handler):
    """The file of `new` must have over 10,000 bytes."""
    old.save(path)
    command = [sys.executable, "-c", SAVE_PAST_A_LIMIT, path, handler]
    result = subprocess.run(command, input=pickle.dumps(new), capture_output=True)
    assert path.read_bytes() == old.to_bytes()
    if handler == "SIG_DFL":
        assert result.returncode == -signal.SIGXFSZ
    else:
        assert f"File too large: '{path}'" in result.stderr.decode()
        assert list(path.parent.iterdir()) == [path]
