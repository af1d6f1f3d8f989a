"""Run one suite with, for example, `pytest benchmarks/suites/test_encoding.py --data=FOLDER`."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import pytest
from threadpoolctl import threadpool_limits

from benchmarks.common import blas

_BLAS_KERNELS = pytest.StashKey[dict[str, str]]()


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption(
        "--data", type=Path, help="the folder of data sets: see docs/benchmarks/README.md"
    )


def pytest_configure(config: pytest.Config) -> None:
    config.stash[_BLAS_KERNELS] = blas.load_fastest()


def pytest_benchmark_update_machine_info(
    config: pytest.Config, machine_info: dict[str, Any]
) -> None:
    machine_info["blas"] = config.stash[_BLAS_KERNELS]


@pytest.fixture(scope="session")
def data(pytestconfig: pytest.Config) -> Path:
    return pytestconfig.getoption("data") or pytest.skip("This needs --data=FOLDER.")


@pytest.fixture
def measure(benchmark: Any) -> Iterator[Callable[..., Any]]:
    """`measure(case, contender, work, items=1, rounds=None)` times `work` and returns its result.

    The page shows the time divided by `items`. Give `rounds` for work that takes seconds.
    BLAS and OpenMP are limited to one thread.
    """

    def run(
        case: str,
        contender: str,
        work: Callable[[], Any],
        items: int = 1,
        rounds: int | None = None,
    ) -> Any:
        benchmark.group, benchmark.name = case, contender
        benchmark.extra_info["items"] = items
        return benchmark.pedantic(work, rounds=rounds) if rounds else benchmark(work)

    with threadpool_limits(1):
        yield run
