"""The class `NAMEEncoder`, on the desktop JDK."""

import json
import re
from collections import defaultdict

import numpy as np
import pytest

import halfhash
from tests.support import oracle
from tests.support.models import DTYPES, MAKERS, byte_rows, related_codes
from tests.wrappers.android.app import MODULES, java

MODELS = {"embedded": halfhash.load("sift-256")} | {k: make(128, 57) for k, make in MAKERS.items()}
SECOND = MODULES["object"][0]
ROWS = {dtype: byte_rows(dtype, 21, 128) for dtype in DTYPES}
MANY = byte_rows("uint8", 2500, 128)
A, B = related_codes(40, 50, 32)


@pytest.fixture(scope="module")
def printed(app):
    """For each of the driver's labels, all that it printed."""
    folder = app / "encoder"
    folder.mkdir()
    for name, values in (ROWS | {"many": MANY, "a": A, "b": B}).items():
        values.astype(values.dtype.newbyteorder("<")).tofile(folder / name)
    for kind in MAKERS:
        MODELS[kind].save(folder / f"{kind}.hhm")
    pool = "-Djava.util.concurrent.ForkJoinPool.common.parallelism=4"
    results = defaultdict(list)
    for line in java(folder, pool, "EncoderDriver", *MAKERS, classes="../classes", libraries=".."):
        label, tab, result = line.partition("\t")
        assert tab, f"-Xcheck:jni complains: {line}"
        results[label].append(result)
    return dict(results)


def agreed(results):
    """The value that every way of asking gave."""
    assert len(set(results)) == 1
    return json.loads(results[0])


def codes(results, model):
    return np.array(agreed(results), np.int8).view(np.uint8).reshape(-1, model.n_bytes)


@pytest.mark.slow
@pytest.mark.parametrize("name", MODELS)
def test_every_array_and_buffer_gives_pythons_codes(printed, name):
    model = MODELS[name]
    *sizes, fingerprint = agreed(printed[f"{name} facts"])
    assert sizes == [model.n_features, model.n_bits, model.n_bytes]
    assert fingerprint % 2**64 == model.fingerprint
    for dtype, rows in ROWS.items():
        oracle.assert_agrees(model._spec, rows, codes(printed[f"{name} {dtype}"], model))


@pytest.mark.slow
def test_the_kernel_is_the_one_that_python_picks(printed):
    assert printed["kernel"] == [MODELS["embedded"].kernel]


@pytest.mark.slow
def test_two_modules_live_in_one_app(printed):
    found = codes(printed["second module"], SECOND)
    np.testing.assert_array_equal(found, SECOND.encode(ROWS["uint8"]))


@pytest.mark.slow
def test_threads_share_an_encoder_while_others_are_collected(printed):
    assert len(printed["threads"]) == 8
    model = MODELS["int8"]
    np.testing.assert_array_equal(codes(printed["threads"], model), model.encode(MANY))


@pytest.mark.slow
def test_search_gives_pythons_hits(printed):
    assert agreed(printed["knn"]) == oracle.knn(A, B, 3)
    assert agreed(printed["padded"]) == oracle.knn(A, B[:1], 2)
    assert agreed(printed["loose"]) == oracle.match(A, B, 0, 30, False)
    assert agreed(printed["strict"]) == oracle.match(A, B, 300, 256, False)
    assert agreed(printed["match"]) == oracle.match(A, B, 800, 256, True) != []
    assert [hit[:2] for hit in agreed(printed["match"])] == halfhash.match(A, B).tolist()
    assert agreed(printed["empty"]) == []


@pytest.mark.slow
@pytest.mark.parametrize(
    ("label", "words"),
    [
        ("nan", "Row 19001 holds NaN"),
        ("infinity", "Row 2 holds NaN or infinity"),
        ("short row", "rows is 127, .* 128 features"),
        ("short buffer", "rows is 255, .* 128 features"),
        ("short query", "queries is 31, .* 32 bytes"),
        ("long database", "database is 33, .* 32 bytes"),
        ("no k", "k is 0"),
        ("huge k", "too long for an array"),
        ("ratio", "ratio is NaN"),
        ("distance", "maxDistance is -1"),
        ("no blob", "empty"),
        ("other file", "not a halfhash model"),
        ("cut blob", "cut short"),
        ("flipped blob", "checksum"),
    ],
)
def test_a_bad_argument_says_why(printed, label, words):
    assert re.match(f"IllegalArgumentException: .*{words}", printed[label][0])


@pytest.mark.slow
def test_null_and_a_bad_index_throw_as_java_does(printed):
    assert printed["null"][0].startswith("NullPointerException")
    assert printed["past the hits"][0].startswith("IndexOutOfBoundsException")
