import pytest

from tests.encoder_c.machines import MACHINES, params, runner


@pytest.fixture(params=params(MACHINES))
def machine(request):
    """Sends requests to the runtime on each machine in turn."""
    return runner(MACHINES[request.param])


@pytest.fixture(params=["sanitized-scalar", "armv7", "s390x"])
def reader(request):
    """The same, for code with no kernels: under sanitizers, in 32 bits, and big-endian."""
    return runner(MACHINES[request.param])
