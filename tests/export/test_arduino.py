import json
import subprocess
import sys

import numpy as np
import pytest

from halfhash import export
from tests.export.drivers import HERE, STRICT
from tests.export.packages import numbers, report
from tests.support import oracle, program, run
from tests.support.models import half_model, mixed_model

AVR = "-mmcu=atmega328p", "-Os", "-Wall", "-Wextra", "-Werror", "-ffunction-sections"
FLASH_SKETCH = """
#include "Arduino.h"
#include <sensor.h>
const uint8_t queries[] = {%s};
const uint8_t known[] PROGMEM = {%s};
enum { N = %d, K = %d };
sensor_hit hits[3 * K];
void setup() { Serial.println(sensor_knn_P(queries, 3, known, N, 13, 0, hits, 0) < 0); }
void loop() { Serial.println(sensor_knn_P(queries, 3, known, N, 13, K, hits, 0) == SENSOR_OK); }
static void report_sensor() {
    for (const sensor_hit &hit : hits)
        printf("<%%lu><%%lu><%%lu>\\n", hit.query, hit.index, hit.distance);
}
"""


@pytest.fixture(params=[half_model(40, 100), mixed_model(20, 40)], ids=["half", "mixed"])
def library(request, tmp_path):
    """The exported folder, and what its sketch prints once the report is added."""
    folder = tmp_path / "sensor"
    export.write(request.param, folder, to="arduino")
    function, printed = report(request.param, "sensor")
    sketch = (folder / "examples/Match/Match.ino").read_text()
    (folder / "sketch.cpp").write_text(f'#include "Arduino.h"\n{sketch}{function}')
    return folder, [1, 0, *printed]  # The sketch looks for its known row 1, and finds it exactly.


def build(folder, cc, cxx, flags):
    """As the IDE does: every file of src/, and the sketch as C++."""
    run(program(cc), *flags, "-std=gnu11", "-c", *folder.glob("src/*.c"), cwd=folder)
    options = *flags, "-std=gnu++11", "-I", HERE, "-Isrc", "-Wl,--gc-sections"
    run(program(cxx), *options, "sketch.cpp", *folder.glob("*.o"), "-o", "sketch", cwd=folder)
    return folder / "sketch"


def run_on_avr(folder):
    binary = build(folder, "avr-gcc", "avr-g++", AVR)
    command = program("simavr"), "-m", "atmega328p", "-f", "16000000", binary
    result = subprocess.run(command, capture_output=True, timeout=60, check=True)
    return numbers(result.stdout + result.stderr)


def test_the_sketch_gives_pythons_codes_and_matches(library):
    folder, expected = library
    assert numbers(run(build(folder, "gcc", "g++", [*STRICT, "-DHALFHASH_PORTABLE"]))) == expected


def test_it_gives_the_same_on_avr(library):
    folder, expected = library
    assert run_on_avr(folder) == expected


@pytest.mark.parametrize(("n_known", "k"), [(600, 5), (2, 3)])
def test_avr_searches_more_codes_in_flash_than_its_ram_holds(tmp_path, n_known, k):
    export.write(half_model(40, 100), tmp_path, to="arduino", name="sensor")
    rng = np.random.default_rng(0)
    queries, known = (rng.integers(0, 256, (n, 13), np.uint8) for n in (3, n_known))
    known[-1] = known[0] = queries[1]
    sketch = FLASH_SKETCH % (*(",".join(map(str, a.ravel())) for a in (queries, known)), n_known, k)
    (tmp_path / "sketch.cpp").write_text(sketch)
    assert run_on_avr(tmp_path) == [1, 1, *(np.ravel(oracle.knn(queries, known, k)) % 2**32)]


@pytest.mark.slow
def test_it_compiles_for_a_32_bit_board(library):
    pytest.importorskip("ziglang")
    cc = sys.executable, "-m", "ziglang", "cc", "-target", "thumb-freestanding-eabi"
    for source in library[0].glob("src/*.c"):
        run(*cc, "-mcpu=cortex_m0", "-Os", *STRICT, "-c", source, "-o", source.with_suffix(".o"))


def test_the_manifests_have_the_required_fields(library):
    folder = library[0]
    lines = (folder / "library.properties").read_text().splitlines()
    fields = dict(line.split("=", 1) for line in lines)
    assert {"name", "version", "author", "maintainer", "sentence", "paragraph", "url"} <= {*fields}
    manifest = json.loads((folder / "library.json").read_text())
    assert (manifest["name"], manifest["version"]) == (fields["name"], fields["version"])
    assert (folder / "src" / fields["includes"]).is_file()


def test_the_users_url_is_in_both_manifests(tmp_path):
    url = "https://example.org/a%20b?c=d&e='f'"
    export.write(half_model(8, 8), tmp_path, to="arduino", name="sensor", url=url)
    assert f"url={url}" in (tmp_path / "library.properties").read_text().splitlines()
    assert json.loads((tmp_path / "library.json").read_text())["homepage"] == url


@pytest.mark.parametrize(
    ("options", "message"),
    [
        *(({"name": name}, "Arduino's cores") for name in ("Stream", "Print", "Client", "WString")),
        *(({"url": url}, "The URL") for url in ("", "example.org", "https://a.org\nname=b")),
        ({"url": "https://example.org", "to": "c"}, "Only arduino"),
    ],
)
def test_a_name_or_url_that_arduino_cannot_take_is_refused(tmp_path, options, message):
    with pytest.raises(ValueError, match=message):
        export.write(half_model(8, 8), tmp_path / "sensor", **{"to": "arduino"} | options)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("name", "where"),
    [("client", "ignore case"), ("wire", "ignore case"), ("Wire", "on boards that have it")],
)
def test_a_name_that_builds_only_in_some_places_gives_a_warning(tmp_path, name, where):
    with pytest.warns(UserWarning, match=where) as caught:
        export.write(half_model(8, 8), tmp_path / name, to="arduino")
    assert caught[0].filename == __file__
    assert (tmp_path / name / f"src/{name}.h").is_file()
