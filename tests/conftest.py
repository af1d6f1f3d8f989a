import pytest
from hypothesis import HealthCheck, settings

from halfhash.bindings import available_kernels

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
settings.load_profile("seeded")


@pytest.fixture(params=available_kernels())
def kernel(request, monkeypatch):
    """Pin each kernel of this CPU in turn, for the models that the test goes on to make."""
    monkeypatch.setenv("HALFHASH_KERNEL", request.param)
    return request.param
