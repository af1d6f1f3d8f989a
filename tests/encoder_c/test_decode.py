"""The autoencoder's decoder, against the formulas of docs/reference/formats.md in float64."""

import itertools
import struct
from dataclasses import astuple, dataclass, replace
from functools import cache

import numpy as np
import pytest

from tests.encoder_c import blobs
from tests.encoder_c.machines import MACHINES, Decode, Machine, runner

# Features and bits, on both sides of each vector's width, and past the bounds of int16 sums.
SHAPES = [(1, 1), (2, 9), (7, 64), (16, 7), (33, 65), (70, 24), (128, 128), (161, 260), (600, 17)]
both_metrics = pytest.mark.parametrize("cosine", [False, True], ids=["l2", "cosine"])


@dataclass
class Decoder:
    weights: np.ndarray
    mean: np.ndarray
    radius: float
    spread: float
    reach: float
    variant: int = 0

    @classmethod
    def random(cls, n_features, n_bits, rng, scale=1):
        weights = rng.normal(0, 30, (n_bits, n_features)).round().clip(-127, 127)
        mean = (scale * rng.normal(20, 10, n_features)).astype("f4")
        spread = scale * 20 * n_features**0.5
        return cls(weights, mean, 1.5 * spread, spread, max(np.linalg.norm(weights), 1))

    @property
    def payload(self):
        head = struct.pack("<Ifff", self.variant, self.radius, self.spread, self.reach)
        return head + self.mean.astype("<f4").tobytes() + self.weights.astype("i1").tobytes()

    def blob(self, payload=None):
        n_bits, n_features = self.weights.shape
        decoder = blobs.section(b"dcdr", self.payload if payload is None else payload)
        bits = blobs.half(*[(0, 0)] * n_bits)
        return blobs.blob(bits, decoder, n_features=n_features, n_bits=n_bits)

    def centred(self, rows, cosine):
        rows = rows.astype(float)
        return (self.radius * unit(rows) if cosine else rows) - self.mean

    def signs(self, codes):
        return np.unpackbits(codes, axis=1, count=len(self.weights), bitorder="little") * 2.0 - 1

    def errors(self, signs, rows):
        targets = self.reach * unit(self.centred(rows, False))
        return np.square(targets - signs @ self.weights).sum(axis=-1)


def unit(rows):
    lengths = np.linalg.norm(rows, axis=1, keepdims=True)
    return rows / np.where(lengths > 0, lengths, 1)


def lengths_and_factors(norms):
    number = norms.astype(int) @ [1, 1 << 8, 1 << 16]
    return (1 + (number >> 10 & 255) / 256) * 2.0 ** ((number >> 18) - 32), (number & 1023) / 256


def random_rows(n_rows, n_features, rng, dtype="float32", scale=1):
    rows = scale * rng.normal(20, 20, (n_rows, n_features))
    return (np.abs(rows) if dtype == "uint8" else rows).astype(dtype)


@cache
def portable():
    return runner(MACHINES["sanitized-scalar"])


@both_metrics
@pytest.mark.parametrize("scale", [1, 1e-25, 1e25])
@pytest.mark.parametrize(("n_features", "n_bits"), SHAPES[2:])
def test_norms_and_distances_follow_the_format(n_features, n_bits, scale, cosine):
    rng = np.random.default_rng(n_bits)
    decoder = Decoder.random(n_features, n_bits, rng, scale)
    rows = random_rows(4, n_features, rng, scale=scale)
    (reply,) = portable()([Decode(decoder.blob(), rows, cosine)])
    centred = decoder.centred(rows, cosine) / decoder.spread
    rebuilt = decoder.signs(reply.codes) @ decoder.weights / decoder.reach
    true_lengths, code_lengths = (np.linalg.norm(a, axis=1) for a in (centred, rebuilt))

    for norms, expected in (reply.own_norms, code_lengths), (reply.norms, true_lengths):
        lengths, factors = lengths_and_factors(norms)
        assert lengths == pytest.approx(expected, rel=1 / 480)
        assert factors == pytest.approx(1 / code_lengths, abs=1 / 500)

    products = centred @ (rebuilt * (lengths * factors)[:, None]).T
    squares = true_lengths[:, None] ** 2 + lengths**2 - 2 * products
    if cosine:
        found = reply.distances * 2 * (decoder.radius / decoder.spread) ** 2
    else:
        found = (reply.distances.astype(float) / decoder.spread) ** 2
    # Each weight is rounded to 1/127 of the largest. This allows 4 standard deviations of the sum.
    weights = centred @ decoder.weights.T / decoder.reach
    step = np.abs(weights).max(axis=1, keepdims=True) / 127
    margin = 4 * step * (n_bits / 12) ** 0.5 * 2 * lengths * factors + 1e-3
    assert (np.abs(found - squares.clip(0)) <= margin).all()
    assert (decoder.signs(reply.query_codes) == np.sign(weights))[np.abs(weights) > step].all()


@pytest.mark.parametrize(("n_features", "n_bits"), [(1, 1), (5, 3), (12, 12), (40, 11)])
def test_a_short_code_is_nearly_always_the_best_of_all(n_features, n_bits):
    rng = np.random.default_rng(n_bits)
    decoder, rows = Decoder.random(n_features, n_bits, rng), random_rows(30, n_features, rng)
    (reply,) = portable()([Decode(decoder.blob(), rows)])
    every_code = np.array(list(itertools.product([-1, 1], repeat=n_bits)))
    least = decoder.errors(every_code[:, None], rows).min(axis=0)
    found = decoder.errors(decoder.signs(reply.codes), rows)
    assert np.isclose(found, least).mean() > 0.85
    assert found.mean() <= 1.01 * least.mean()


@pytest.mark.parametrize(("n_features", "n_bits"), [(100, 100), (20, 70)])
def test_a_long_code_is_better_than_greedy_sweeps_find(n_features, n_bits):
    rng = np.random.default_rng(n_bits)
    decoder, rows = Decoder.random(n_features, n_bits, rng), random_rows(10, n_features, rng)
    (reply,) = portable()([Decode(decoder.blob(), rows)])
    greedy = np.sign(decoder.centred(rows, False) @ decoder.weights.T)
    for bit in [*range(n_bits)] * 8:
        flipped = greedy * np.where(np.arange(n_bits) == bit, -1, 1)
        greedy[decoder.errors(flipped, rows) < decoder.errors(greedy, rows), bit] *= -1
    found = decoder.errors(decoder.signs(reply.codes), rows)
    assert found.mean() < 0.9 * decoder.errors(greedy, rows).mean()
    assert not np.unpackbits(reply.codes, axis=1, bitorder="little")[:, n_bits:].any()


def test_a_zero_row_is_at_cosine_distance_one_from_all():
    rng = np.random.default_rng(0)
    decoder = replace(Decoder.random(32, 64, rng), mean=np.zeros(32))
    rows = random_rows(5, 32, rng)
    rows[0], rows[1] = 0, 1e-40
    (reply,) = portable()([Decode(decoder.blob(), rows, cosine=True)])
    assert reply.distances[:2] == pytest.approx(1, abs=0.01)
    assert reply.distances[:, :2] == pytest.approx(1, abs=0.01)


@both_metrics
def test_the_type_of_a_row_does_not_matter(cosine):
    rng = np.random.default_rng(0)
    blob, rows = Decoder.random(33, 20, rng).blob(), rng.integers(128, size=(3, 33))
    first, *others = portable()(
        [Decode(blob, rows.astype(t), cosine) for t in ("u1", "i1", "i2", "f4")]
    )
    for other in others:
        np.testing.assert_equal(astuple(other), astuple(first))


def ordinary_requests(rng):
    types = itertools.cycle(["float32", "uint8", "float32", "int8", "int16"])
    for number, (n_features, n_bits) in enumerate(SHAPES):
        blob = Decoder.random(n_features, n_bits, rng).blob()
        for cosine in False, True:
            rows = random_rows(35 if n_bits == 7 else 2, n_features, rng, next(types))
            yield Decode(blob, rows, cosine, offset=8 - number)


def extreme_requests(rng):
    """Sums at their bounds, and scales at both ends of their ranges."""
    largest = np.finfo("f4").max
    shapes = (32, 264, 127), (9, 9, 0), (65_535, 8, -128)
    for n_features, n_bits, weight in shapes:
        rows = np.outer([largest, -largest, 0, 2e-38], np.ones(n_features)).astype("f4")
        weights = np.full((n_bits, n_features), weight)
        yield Decode(Decoder(weights, np.zeros(n_features), 1, 1, 1e4).blob(), rows[:2])
    rows = np.outer([largest, -largest, 0, 2e-38, 1], rng.choice([-1, 1], 17)).astype("f4")
    ends = [2.0**-100, 2.0**110]
    for radius, spread, reach, mean in itertools.product(ends, ends, [1, 2**30], [0, 2.0**100]):
        decoder = Decoder(
            rng.integers(-128, 128, (9, 17)), np.full(17, mean), radius, spread, reach
        )
        yield from (Decode(decoder.blob(), rows, cosine) for cosine in (False, True))


@cache
def requests_and_definitions():
    rng = np.random.default_rng(0)
    requests = [*ordinary_requests(rng), *extreme_requests(rng)]
    return requests, runner(Machine("guarded", "scalar", 0))(requests)


def test_every_kernel_gives_the_portable_bits(machine):
    requests, expected = requests_and_definitions()
    for found, defined in zip(machine(requests), expected, strict=True):
        assert (np.isfinite(found.distances) & (found.distances >= 0)).all()
        np.testing.assert_equal(astuple(found), astuple(defined))


@pytest.mark.slow
@pytest.mark.parametrize("n_bits", [2048, 2056])
def test_long_codes_fit_the_sums_of_the_narrowest_vectors(n_bits):
    decoder = Decoder(np.full((n_bits, 1), 127), np.zeros(1), 1, 1, 127 * n_bits)
    request = Decode(decoder.blob(), np.array([[1], [-1]], "f4"))
    (reply,) = runner(MACHINES["aarch64"])([request])
    assert reply.distances == pytest.approx(np.array([[0, 2], [2, 0]]), abs=0.01)


def test_an_unsound_section_counts_as_no_decoder(reader):
    rng = np.random.default_rng(0)
    sound = Decoder.random(3, 5, rng)
    changes = [{"variant": 1}, {"reach": 0.5}, {"reach": 2.0**31}]
    changes += [{"mean": np.array([0, 0, bad])} for bad in (np.nan, -np.inf, 1e31)]
    for name, bad in itertools.product(["radius", "spread"], [0, -1, 1e-31, 1e34, np.nan]):
        changes.append({name: bad})
    unsound = [replace(sound, **change).blob() for change in changes]
    unsound += [sound.blob(sound.payload[:length]) for length in range(len(sound.payload))]
    unsound += [sound.blob(sound.payload + b"\0"), blobs.blob(blobs.half((0, 1), (1, 2)))]
    rows = random_rows(1, 3, rng)
    good, *replies = reader([Decode(blob, rows) for blob in (sound.blob(), *unsound)])
    assert good is not None
    assert replies == [None] * len(unsound)


def test_a_build_for_half_bits_has_no_decoder():
    rng = np.random.default_rng(0)
    request = Decode(Decoder.random(3, 5, rng).blob(), random_rows(1, 3, rng))
    assert runner(Machine("half-only", "scalar"))([request]) == [None]
