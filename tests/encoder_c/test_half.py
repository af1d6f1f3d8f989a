import itertools

import numpy as np

from tests.encoder_c.machines import AT_END, Encode
from tests.support import oracle
from tests.support.models import DTYPES, half_model, random_rows

FEATURES = [1, 3, 4, 7, 15, 16, 17, 32, 63, 64, 65, 96, 127, 128, 129, 192, 193, 256, 257]
FEATURES += [512, 513, 1024, 1025, 2048, 2049]
BITS = [1, 7, 9, 24, 57, 64, 65, 128, 129, 256, 257]
ROWS = [1, 2, 4, 5, 15, 16, 17, 32, 33, 64, 67]


def assert_gives_the_definition(machine, cases):
    replies = machine([request for _, request in cases])
    for (model, request), reply in zip(cases, replies, strict=True):
        assert (reply.status, reply.fingerprint) == (0, model.fingerprint)
        assert reply.kernel
        assert reply.codes == oracle.encode(model._spec, request.rows).tobytes(), (model, request)


def test_codes_match_the_definition_at_every_boundary_alignment_and_stride(machine):
    rng = np.random.default_rng(0)
    cases = []
    for seed, (n_features, dtype, _) in enumerate(itertools.product(FEATURES, DTYPES, range(8))):
        model = half_model(n_features, int(rng.choice(BITS)), seed)
        rows = random_rows(dtype, rng.choice(ROWS), n_features, seed)
        offset = AT_END if seed % 2 else int(rng.integers(8))
        checked = dtype == "float32" and rng.random() < 0.5
        gap = int(rng.choice([0, 0, 1, 3, 64]))
        cases.append((model, Encode(model.to_bytes(), rows, gap, offset, checked)))
    assert_gives_the_definition(machine, cases)


def test_codes_match_the_definition_at_the_limits(machine):
    models = [half_model(65_535, 4096), half_model(256, 4096), half_model(1024, 4095)]
    cases = [
        (model, Encode(model.to_bytes(), random_rows(dtype, n_rows, model.n_features)))
        for model in models
        for dtype in DTYPES
        for n_rows in (0, 2, 65 if model.n_features < 2000 else 3)
    ]
    assert_gives_the_definition(machine, cases)


def test_a_test_on_nan_gives_zero_and_infinity_is_ordered(machine):
    model = half_model(40, 200)
    rows = random_rows("float32", 35, 40)
    rows[:, ::5], rows[:, 1::7], rows[:, 2::9] = np.nan, np.inf, -np.inf
    cases = [(model, Encode(model.to_bytes(), part)) for part in (rows, rows[:1])]
    assert_gives_the_definition(machine, cases)


def test_the_check_names_the_first_bad_row_even_in_an_untested_feature(machine):
    rng = np.random.default_rng(1)
    requests, expected = [], []
    for n_features, n_rows, n_bits in itertools.product([2, 5, 37, 128, 1030], [1, 40], [1, 300]):
        for column in (0, rng.integers(n_features), -1):
            rows = random_rows("float32", n_rows, n_features)
            first = rng.integers(n_rows)
            rows[[first, rng.integers(first, n_rows)], column] = rng.choice(
                [np.nan, np.inf, -np.inf]
            )
            requests.append(Encode(half_model(n_features, n_bits).to_bytes(), rows, checked=True))
            expected.append((-9, first))
    assert [(reply.status, reply.bad_row) for reply in machine(requests)] == expected


def test_floats_are_narrowed_only_where_that_is_exact(machine):
    rng = np.random.default_rng(2)
    spoilers = [0, -0.0, 0.5, 255.5, 256, -1, -128, 2.0**32, np.nan, np.inf]
    cases = []
    for n_features, n_rows, spoiler in itertools.product(
        [16, 33, 65, 128, 256], [1, 140], spoilers
    ):
        rows = rng.choice([0, 1, 128, 255], (n_rows, n_features)).astype(np.float32)
        rows[-1 - rng.integers(min(n_rows, 20)), rng.choice([0, -1])] = spoiler
        model = half_model(n_features, 2000 if n_rows == 1 else 300)
        cases.append((model, Encode(model.to_bytes(), rows, gap=int(rng.choice([0, 5])))))
    assert_gives_the_definition(machine, cases)
