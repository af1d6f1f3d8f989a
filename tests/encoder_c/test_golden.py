import numpy as np
import pytest

import halfhash
from tests.encoder_c.machines import MACHINES, MORE_MACHINES, Encode, Extract, Image, Search, runner
from tests.support import ROOT, oracle, pixel_oracle
from tests.support.models import DTYPES

GOLDEN = ROOT / "tests/golden"
KINDS = {
    "half": ["half"],
    "wide-half": ["half"],
    "float": ["linear"],
    "int8": ["linear"],
    "sine": ["sine"],
    "kernel": ["kernel"],
    "mixed": ["half", "linear", "sine", "kernel"],
}
with np.load(GOLDEN / "vectors.npz") as file:
    VECTORS = dict(file)
with np.load(GOLDEN / "pixels.npz") as file:
    PIXELS = dict(file)
PICTURES = "clouds", "grains"
EVERY_MACHINE = MACHINES | MORE_MACHINES


@pytest.mark.parametrize("name", KINDS)
def test_a_golden_file_opens_whole_and_gives_its_codes(kernel, name):
    model = halfhash.load(GOLDEN / f"{name}.hhm")
    assert [group.name for group in model._spec.groups] == KINDS[name]
    assert model.fingerprint == int(VECTORS[f"{name}.fingerprint"])
    assert model._spec.training["per_bit"]["place"] == list(range(model.n_bits))
    assert model._spec.value_range == (0, 255)
    for dtype in DTYPES:
        rows, codes = VECTORS[f"{name}.{dtype}.rows"], VECTORS[f"{name}.{dtype}.codes"]
        np.testing.assert_array_equal(model.encode(rows), codes)
        np.testing.assert_array_equal(oracle.encode(model._spec, rows), codes)


def every_machine(but=None):
    more = [pytest.param(name, marks=pytest.mark.slow) for name in MORE_MACHINES if name != but]
    return pytest.mark.parametrize("name", [*MACHINES, *more])


@every_machine()
def test_every_machine_gives_the_golden_codes_and_matches(name):
    send = runner(EVERY_MACHINE[name])
    requests, expected = [], []
    for kind in KINDS:
        for dtype in DTYPES:
            blob = (GOLDEN / f"{kind}.hhm").read_bytes()
            requests.append(Encode(blob, VECTORS[f"{kind}.{dtype}.rows"], offset=1))
            codes = VECTORS[f"{kind}.{dtype}.codes"].tobytes()
            expected.append((EVERY_MACHINE[name].kernel, VECTORS[f"{kind}.fingerprint"], codes))
    assert [(r.kernel, r.fingerprint, r.codes) for r in send(requests)] == expected

    a, b = VECTORS["match.a"], VECTORS["match.b"]
    (found,) = send([Search("match", a, b, len(a), 800, mutual=True, offset=1)])
    assert found.hits == VECTORS["match.hits"].tolist()


@pytest.mark.parametrize("picture", PICTURES)
def test_the_oracle_gives_the_golden_keypoints(picture):
    expected = PIXELS[f"{picture}.keypoints"]
    keypoints, rows = pixel_oracle.extract(PIXELS[f"{picture}.image"], len(expected))
    np.testing.assert_array_equal(keypoints, expected)
    np.testing.assert_array_equal(rows, PIXELS[f"{picture}.rows"])


@every_machine(but="cortex-m0")  # Its board has 16 KB of RAM.
def test_every_machine_gives_the_golden_keypoints_and_codes(name):
    blob = (GOLDEN / "pixels.hhm").read_bytes()
    requests = [
        Extract(blob, Image.of(PIXELS[f"{p}.image"]), len(PIXELS[f"{p}.rows"]), offset=1)
        for p in PICTURES
    ]
    for picture, found in zip(PICTURES, runner(EVERY_MACHINE[name])(requests), strict=True):
        np.testing.assert_array_equal(found.keypoints, PIXELS[f"{picture}.keypoints"])
        np.testing.assert_array_equal(found.rows, PIXELS[f"{picture}.rows"])
        assert found.codes == PIXELS[f"{picture}.codes"].tobytes()
