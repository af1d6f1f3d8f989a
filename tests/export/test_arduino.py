import json
import subprocess
import sys

import pytest

from halfhash import export
from tests.export.drivers import HERE, STRICT
from tests.export.packages import numbers, report
from tests.support import program, run
from tests.support.models import half_model, mixed_model

AVR = "-mmcu=atmega328p", "-Os", "-Wall", "-Wextra", "-Werror", "-ffunction-sections"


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


def test_the_sketch_gives_pythons_codes_and_matches(library):
    folder, expected = library
    assert numbers(run(build(folder, "gcc", "g++", [*STRICT, "-DHALFHASH_PORTABLE"]))) == expected


def test_it_gives_the_same_on_avr(library):
    folder, expected = library
    binary = build(folder, "avr-gcc", "avr-g++", AVR)
    command = program("simavr"), "-m", "atmega328p", "-f", "16000000", binary
    result = subprocess.run(command, capture_output=True, timeout=60, check=True)
    assert numbers(result.stdout + result.stderr) == expected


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
