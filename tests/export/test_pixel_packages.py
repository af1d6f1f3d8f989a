"""What each form and each build makes of a pixel model."""

import json
import re
import subprocess
import warnings

import numpy as np
import pytest

import halfhash
from halfhash import export
from halfhash.export._cross.frame import textured_frame
from tests.export.drivers import HERE, STRICT
from tests.export.packages import numbers, report, snippet
from tests.support import program, run
from tests.support.models import half_model

FRAME = textured_frame()
KNOWN_FRAME = np.roll(FRAME, 7, axis=1)
MODEL = halfhash.load("pixels-256")

# Calls the usage note's function on the two frames of the standard input.
_TWO_FRAMES = """
#include <stdio.h>
int run_pkg(void) {
    static uint8_t pixels[2][WIDTH * HEIGHT], codes[2][MAX_KEYPOINTS * PKG_BYTES];
    static pkg_keypoint keypoints[MAX_KEYPOINTS];
    static pkg_hit hits[MAX_KEYPOINTS];
    size_t n_hits;
    set_up();
    return fread(pixels, sizeof pixels, 1, stdin) != 1 ||
           recognise(pixels[0], codes[1], 1, keypoints, codes[0], hits, &n_hits) ||
           recognise(pixels[1], codes[0], MAX_KEYPOINTS, keypoints, codes[1], hits, &n_hits) ||
           !fwrite(keypoints, sizeof keypoints, 1, stdout) ||
           !fwrite(codes[1], sizeof codes[1], 1, stdout) ||
           !fwrite(hits, n_hits * sizeof *hits, 1, stdout);
}
"""


def fields_of(found):
    return np.column_stack([found.points, found.sizes, found.angles, found.strengths])


def expected_output(model):
    known, found = (halfhash.extract(frame, model, 300) for frame in (KNOWN_FRAME, FRAME))
    query, index = halfhash.match(found.codes, known.codes).T
    assert len(query) > 100
    distance = np.unpackbits(found.codes[query] ^ known.codes[index], axis=1).sum(axis=1)
    hits = np.column_stack([query, index, distance]).astype(np.int32)
    return fields_of(found).tobytes() + found.codes.tobytes() + hits.tobytes()


@pytest.mark.parametrize(
    ("compiler", "flags"),
    [
        ("gcc", "-std=c99 -DHALFHASH_PORTABLE"),
        pytest.param("gcc", "-std=c99 -O2", marks=pytest.mark.slow),
        pytest.param("clang++", "-xc++ -std=c++11 -O1", marks=pytest.mark.slow),
    ],
)
def test_the_notes_of_two_packages_give_pythons_keypoints_and_matches(tmp_path, compiler, flags):
    models = {"keypoints": MODEL, "camera": halfhash.load("pixels-128")}
    for name, model in models.items():
        export.write(model, tmp_path / name, to="c")
        own_names = f"#define set_up set_up_{name}\n#define recognise recognise_{name}\n"
        driver = _TWO_FRAMES.replace("pkg", name).replace("PKG", name.upper())
        note = snippet(tmp_path / name / "README.md", "c")
        (tmp_path / name / "use.c").write_text(own_names + note + driver)
    (tmp_path / "main.c").write_text(
        "".join(f'#include "{name}/{name}.h"\nint run_{name}(void);\n' for name in models)
        + "int main(void) { return run_keypoints() || run_camera(); }\n"
    )
    sources = tmp_path.rglob("*.c")
    run(program(compiler), *flags.split(), *STRICT, *sources, "-o", tmp_path / "app")
    printed = run(tmp_path / "app", input=2 * (KNOWN_FRAME.tobytes() + FRAME.tobytes()))
    assert printed == b"".join(map(expected_output, models.values()))


@pytest.mark.slow
@pytest.mark.parametrize("target", ["linux-arm64", "cortex-m0", "cortex-m55", "wasm32"])
def test_the_package_compiles_with_each_instruction_set(tmp_path, target):
    export.write(MODEL, tmp_path, to="c", name="keypoints")
    chosen = export.TARGETS[target]
    compiler = export.find_compiler(chosen, None, next(iter(chosen.float_abis), None))
    compiler.compile(tmp_path / "keypoints.c", tmp_path / "keypoints.o", "-ffreestanding", *STRICT)


@pytest.mark.filterwarnings("ignore:On AVR")
def test_the_arduino_library_holds_the_same_c(tmp_path):
    export.write(MODEL, tmp_path, to="arduino", name="camera")
    for file, content in export.amalgamate(MODEL, "camera").items():
        assert b"camera_extract(" in content
        assert content in next(tmp_path.rglob(file)).read_bytes()
    assert "camera_extract(" in (tmp_path / "README.md").read_text()


# The libraries of the other forms can load a pixel model at run time.
@pytest.mark.parametrize("form", ["header", "blob", "c", "arduino"])
def test_a_model_of_rows_brings_no_extraction(tmp_path, form):
    export.write(halfhash.load("sift-64"), tmp_path / "sift", to=form)
    files = [path for path in tmp_path.rglob("*") if path.is_file()]
    assert files
    assert not [path for path in files if re.search(rb"sift_image|keypoints_", path.read_bytes())]


@pytest.mark.parametrize("form", export.FORMS)
def test_a_form_that_cannot_extract_says_so(tmp_path, form):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        export.write(MODEL, tmp_path / "camera", to=form)
    told = ["cannot find keypoints in a frame" in str(warning.message) for warning in caught]
    assert told == ([True] if form in ("header", "arduino") else [])


def test_the_blob_is_still_a_pixel_model(tmp_path):
    export.write(MODEL, tmp_path / "camera.bin", to="blob")
    found = halfhash.extract(FRAME, halfhash.load(tmp_path / "camera.bin"))
    np.testing.assert_array_equal(found.codes, halfhash.extract(FRAME, MODEL).codes)


@pytest.mark.filterwarnings("ignore:On AVR")
def test_avr_still_encodes_rows(tmp_path):
    model = MODEL.truncate(64)
    export.write(model, tmp_path, to="arduino", name="camera")
    function, expected = report(model, "camera", n_rows=2)
    sketch = (
        f'#include "Arduino.h"\n{function}void setup() {{ Serial.begin(0); }}\nvoid loop() {{}}\n'
    )
    (tmp_path / "sketch.cpp").write_text(sketch.replace("report_camera", "report_sensor"))
    flags = "-mmcu=atmega328p", "-Os", "-Wall", "-Wextra", "-Werror"
    run(program("avr-gcc"), *flags, "-std=gnu11", "-c", *tmp_path.glob("src/*.c"), cwd=tmp_path)
    files = "sketch.cpp", *tmp_path.glob("*.o"), "-o", "sketch"
    run(program("avr-g++"), *flags, "-std=gnu++11", "-I", HERE, "-Isrc", *files, cwd=tmp_path)
    command = program("simavr"), "-m", "atmega328p", "-f", "16000000", tmp_path / "sketch"
    result = subprocess.run(command, capture_output=True, timeout=60, check=True)
    assert numbers(result.stdout + result.stderr) == expected


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:The emulated board of cortex-m0")
@pytest.mark.parametrize("target", export.TARGETS)
def test_every_target_builds_a_pixel_model(tmp_path, target):
    built = export.build(MODEL, tmp_path, target=target)
    assert tmp_path / "halfhash_keypoints.h" in built.files
    assert b"halfhash_extract_size" in (tmp_path / "libhalfhash.a").read_bytes()
    assert "halfhash_extract(" in (tmp_path / "halfhash-usage.txt").read_text()
    if built.harness:
        assert (FRAME.tobytes() in built.harness.read_bytes()) == (target != "cortex-m0")
    if target.startswith("android"):
        symbols = run(program("readelf"), "-W", "--dyn-syms", tmp_path / "libhalfhash.so").decode()
        assert re.findall(r"\w*extract\w*", symbols).count("halfhash_extract") == 1
        assert not re.search(r"UND \w|extract_part", symbols)


@pytest.mark.slow
def test_a_board_too_small_for_a_frame_is_named(tmp_path):
    with pytest.warns(UserWarning, match="too little RAM for a frame"):
        assert export.build(MODEL, tmp_path, target="cortex-m0").harness


@pytest.mark.slow
@pytest.mark.parametrize(("model", "has_it"), [(half_model(128, 64), False), (None, True)])
def test_a_library_for_rows_lacks_extraction_and_the_full_one_has_it(tmp_path, model, has_it):
    built = export.build(model, tmp_path, target="cortex-m4")
    assert (b"halfhash_extract" in (tmp_path / "libhalfhash.a").read_bytes()) == has_it
    assert (tmp_path / "halfhash_keypoints.h").exists() == has_it
    assert b"until_" not in built.harness.read_bytes()


@pytest.mark.slow
def test_the_wasm_module_gives_pythons_keypoints(tmp_path):
    export.build(MODEL, tmp_path, target="wasm32")
    FRAME.tofile(tmp_path / "frame.raw")
    script = """
        const read = require("fs").readFileSync, blob = read("halfhash_blob.bin");
        const c = new WebAssembly.Instance(new WebAssembly.Module(read("halfhash.wasm"))).exports;
        c.memory.grow(8);
        const bytes = new Uint8Array(c.memory.buffer), words = new Uint32Array(c.memory.buffer);
        let free = c.__heap_base.value;
        const take = size => (free += size + 15 & ~15) - (size + 15 & ~15);
        const put = data => { const at = take(data.length); bytes.set(data, at); return at; };
        const struct = (...fields) => put(new Uint8Array(new Uint32Array(fields).buffer));
        const model = take(64), encoder = take(4), cpu = c.halfhash_cpu_features();
        c.halfhash_model_open(model, put(blob), blob.length);
        c.halfhash_encoder_init(encoder, take(60000), 60000, model, cpu);
        const out = take(300 * 52), size = c.halfhash_extract_size(320, 240);
        c.halfhash_extract(words[encoder / 4], struct(put(read("frame.raw")), 320, 240, 0, 0), 0,
                           struct(300, out, out + 300 * 20, 0, 0), take(size), size, cpu);
        console.log(JSON.stringify([...bytes.slice(out, out + 300 * 52)]));"""
    printed = bytes(json.loads(run(program("node"), "-e", script, cwd=tmp_path)))
    found = halfhash.extract(FRAME, MODEL, 300)
    assert printed == fields_of(found).tobytes() + found.codes.tobytes()
