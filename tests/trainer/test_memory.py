import sys
import tracemalloc

import numpy as np
import pytest

import halfhash
from halfhash import _memory
from halfhash.trainer import METHODS
from tests.support import run


@pytest.mark.parametrize(
    ("method", "params", "advice"),
    [
        ("half-rank", {}, "sample of the rows"),
        ("rhalf-jsd", {"n_candidates": 9_000}, "--param n_candidates"),
        ("itq-jsd", {}, "--param n_candidates"),
        ("itq", {}, "--bits"),
        ("bsh", {}, "--bits"),
        ("sdh", {"max_rows": 10**12}, "--param max_rows"),
        ("ksh", {"n_anchors": 10**6}, "--param n_anchors"),
    ],
)
def test_a_job_too_large_is_refused_before_its_rows_are_read(method, params, advice):
    rows = np.broadcast_to(np.float32(1), (10**12, 128))
    with pytest.raises(ValueError, match=rf"needs about [\d,.]+ GB.*is free.*{advice}"):
        halfhash.train(rows, None, method, **params)


def test_a_conversion_too_large_is_refused_too():
    with pytest.raises(ValueError, match=r"needs about 512,000\.00 GB"):
        halfhash.train(np.broadcast_to(1.0, (10**12, 128)), None, "rhalf")


@pytest.mark.slow
@pytest.mark.parametrize("method", ["half-rank", "rhalf-jsd", "itq", "lfh", "sdh", "lsh-jsd"])
def test_the_estimate_grows_as_the_memory_does(method):
    estimator = METHODS[method]()
    quick = {"n_bits": 32, "n_jobs": 1, "n_iter": 1, "n_triplets": 500, "n_anchors": 100}
    quick["n_candidates"] = 3_000 if method == "lsh-jsd" else None
    estimator.set_params(**{k: v for k, v in quick.items() if k in estimator.get_params()})

    def measured_and_estimated(n_rows):
        rows = np.random.default_rng(0).integers(256, size=(n_rows, 32), dtype=np.uint8)
        tracemalloc.start()
        estimator.fit(rows, np.arange(n_rows) % 10)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return np.array([peak, sum(estimator._estimate_memory(*rows.shape).values())])

    measured, estimated = measured_and_estimated(80_000) - measured_and_estimated(40_000)
    assert 0.5 < estimated / measured < 2


@pytest.mark.skipif(sys.platform != "linux", reason="the limit is read from /proc")
def test_a_limit_on_the_address_space_is_respected():
    code = f"import runpy; print(runpy.run_path({_memory.__file__!r})['free_bytes']())"
    free = int(run("sh", "-c", 'ulimit -v 500000; exec "$0" -c "$1"', sys.executable, code))
    assert 200e6 < free < 512e6
