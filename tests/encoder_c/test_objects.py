"""The layer under the other languages' libraries. Their own tests check its results."""

from tests.encoder_c.cache import compiled
from tests.encoder_c.machines import BUILDS, DRIVER, SOURCES
from tests.support import ROOT, run


def test_a_failed_allocation_loses_and_leaks_nothing():
    words = *BUILDS["sanitized"].words, "-DHALFHASH_PORTABLE", *SOURCES, DRIVER / "objects.c"
    golden = ROOT / "tests/golden"
    n_failed = run(
        compiled("objects", "clang", *words), golden / "pixels.hhm", golden / "pictures.hhg"
    )
    assert int(n_failed) > 25
