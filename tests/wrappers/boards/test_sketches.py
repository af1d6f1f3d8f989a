"""arduino-builder builds the example sketches: for an Uno, and for a stand-in 32-bit core."""

import re
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import pytest

import halfhash
from halfhash import export
from tests.export.firmware import HARNESS
from tests.export.galleries import NAMES, frames, ten_pictures
from tests.export.packages import snippet
from tests.support import ROOT, missing, program, run

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore:On AVR")]

M4 = export.TARGETS["cortex-m4"]
AVR_CORE = Path("/usr/share/arduino/hardware")
PIXELS = halfhash.load("pixels-128")
INDEXES = {
    name: halfhash.Index.load(ROOT / f"tests/golden/{name}.hhi") for name in ("codes", "cosine")
}


@pytest.fixture(scope="module")
def libraries(tmp_path_factory):
    folder = tmp_path_factory.mktemp("libraries")
    for name, held in {"camera": PIXELS, "posters": ten_pictures(), **INDEXES}.items():
        export.write(held, folder / name, to="arduino")
    return folder


def example(libraries, name):
    """The sketch that the library's README shows."""
    text = snippet(libraries / name / "README.md", "cpp")
    assert text in [path.read_text() for path in (libraries / name).glob("examples/*/*.ino")]
    return text


def build(libraries, sketch, board):
    """The builder's result and the firmware's path."""
    folder = Path(tempfile.mkdtemp(dir=libraries.parent)) / "Sketch"
    (folder / "build").mkdir(parents=True)
    (folder / "sketch").mkdir()
    (folder / "sketch/sketch.ino").write_text(sketch)
    if board == "uno":
        if not AVR_CORE.exists():
            missing("arduino-core-avr is not installed")
        # Debian's core needs this macro, which its compiler's C++ headers lack.
        settings = ["compiler.cpp.extra_flags=-DDECIMAL_DIG=__DECIMAL_DIG__"]
        options = ["-hardware", AVR_CORE, "-fqbn", "arduino:avr:uno"]
    else:
        program("arm-none-eabi-gcc")
        (folder / "board.ld").write_text(export.linker_script(M4.board))
        settings = [f"test.harness={HARNESS}", f"test.script={folder / 'board.ld'}"]
        options = ["-hardware", Path(__file__).with_name("hardware"), "-fqbn", "test:qemu:m4"]
    options += ["-hardware", "/usr/share/arduino-builder", "-tools", "/usr/bin"]
    options += ["-libraries", libraries, "-build-path", folder / "build"]
    options += [f"-prefs={setting}" for setting in settings]
    command = program("arduino-builder"), *options, folder / "sketch/sketch.ino"
    result = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    return result, folder / "build/sketch.ino.elf"


def firmware_of(libraries, sketch, board):
    result, firmware = build(libraries, sketch, board)
    assert result.returncode == 0, result.stdout
    return firmware


def run_on_m4(firmware, two_frames=()):
    for number, frame in enumerate(two_frames):
        frame.tofile(firmware.with_name(f"{number}.raw"))
    emulator, *board = M4.emulator
    options = "-nographic", "-semihosting", "-kernel", firmware
    printed = run(program(emulator), *board, *options, cwd=firmware.parent, input=b"", timeout=60)
    return printed.decode(errors="surrogateescape")


def with_camera(sketch, driver, form):
    """As a user would: with the driver's commented lines in use, and the camera's format."""
    lines = re.search(rf"// With {driver}:\n((?:  //   .*\n)+)", sketch)[1].replace("//", "")
    sketch = sketch.replace("  return NULL;\n", lines)
    return re.sub(r"(const int FORMAT = \w+_FORMAT_)GREY", rf"\1{form}", sketch)


def as_camera_gives(grey, form):
    """The buffer, and the image that it holds."""
    if form == "GREY":
        return grey, grey
    if form == "YUYV":
        return np.dstack([grey, np.full_like(grey, 128)]), grey
    five, six = grey.astype(np.uint16) >> 3, grey.astype(np.uint16) >> 2
    red, green = five << 3 | five >> 2, six << 2 | six >> 4
    return (five << 11 | six << 5 | five).astype(">u2"), np.dstack([red, green, red]).astype("u1")


def test_the_gallerys_sketch_names_pythons_pictures_from_flash(libraries):
    sketch = with_camera(example(libraries, "posters"), "esp32-camera", "RGB565_BE")
    firmware = firmware_of(libraries, sketch, "m4")
    buffers, images = zip(
        *(as_camera_gives(frames()[i], "RGB565_BE") for i in (0, -2)), strict=True
    )
    names = [one.name for image in images for one in ten_pictures().find(image)]
    assert set(names) == set(NAMES[:3])
    assert run_on_m4(firmware, buffers) == "".join(f"{name}\n" for name in names)

    symbols = run(program("nm"), firmware).decode()
    assert re.search(r"^00\w{6} [TR] posters_blob$", symbols, re.MULTILINE)  # RAM is at 0x20000000.
    assert "posters_gallery_find" in symbols
    assert not re.search("posters_gallery_(add|save)|posters_pose|posters_match", symbols)


@pytest.mark.parametrize("form", ["GREY", "YUYV"])
def test_the_pixel_models_sketch_gives_pythons_matches(libraries, form):
    sketch = with_camera(example(libraries, "camera"), "Arduino_OV767X", form)
    greys = frames()[0], np.roll(frames()[0], 7, axis=1)
    first, second = (halfhash.extract(grey, PIXELS, 200).codes for grey in greys)
    n_matches = len(halfhash.match(second, first))
    assert n_matches > 50
    buffers = [as_camera_gives(grey, form)[0] for grey in greys]
    assert run_on_m4(firmware_of(libraries, sketch, "m4"), buffers) == (
        f"Keypoints: {len(first)}, matches: 0\nKeypoints: {len(second)}, matches: {n_matches}\n"
    )


def test_a_sketch_with_no_camera_says_so(libraries):
    firmware = firmware_of(libraries, example(libraries, "camera"), "m4")
    assert run_on_m4(firmware) == 2 * "No frame: put your camera in readFrame().\n"


@pytest.mark.parametrize("name", INDEXES)
def test_an_indexs_sketch_gives_pythons_neighbours(libraries, name):
    index = INDEXES[name]
    query = (37 * np.arange(index.model.n_features if index.model else index.n_bytes)).astype("u1")
    search = index.search if index.model else index.search_codes
    (distances,), (ids,) = search(query[None].astype("f4" if index.model else "u1"), 3)
    printed = run_on_m4(firmware_of(libraries, example(libraries, name), "m4"))
    found = re.findall(r"Id: (.*), distance: (.*)", printed)
    assert [int(id_) for id_, _ in found] == 2 * ids.tolist()
    assert [float(text) for _, text in found] == pytest.approx(2 * distances.tolist(), abs=0.002)


def test_an_uno_matches_with_a_library_whose_name_differs_from_a_cores_by_case(tmp_path):
    folder = tmp_path / "libraries/stream"
    with pytest.warns(UserWarning, match="Stream.h where file names ignore case"):
        export.write(halfhash.load("sift-256"), folder, to="arduino")
    # simavr stops at a sleep that nothing can end.
    stop = 'Serial.flush(); SMCR = 1; asm("cli\\n sleep");'
    sketch = example(folder.parent, "stream").replace("delay(1000);", stop)
    firmware = firmware_of(folder.parent, sketch, "uno")
    command = program("simavr"), "-m", "atmega328p", "-f", "16000000", firmware
    result = subprocess.run(command, capture_output=True, timeout=60, check=True)
    assert b"Nearest: 1, differing bits: 0" in result.stdout + result.stderr


@pytest.mark.parametrize("name", ["camera", "posters", "codes"])
def test_on_an_uno_a_sketch_for_larger_boards_stops_with_one_message(libraries, name):
    result, _ = build(libraries, example(libraries, name), "uno")
    (message,) = re.findall(r":\d+: (?:fatal )?error: (.*)", result.stdout)
    assert result.returncode
    assert "needs a 32-bit board" in message


def test_on_an_uno_so_does_a_call_that_avr_lacks(libraries):
    sketch = """#include <camera.h>
        uint8_t work[CAMERA_EXTRACT_MEMORY(320, 240)];
        void setup() { camera_extract(0, 0, 0, 0, work, sizeof work, 0); }
        void loop() {}"""
    result, _ = build(libraries, sketch, "uno")
    (message,) = re.findall(r":\d+: (?:fatal )?error: (.*)", result.stdout)
    assert re.search("camera_extract.*needs a 32-bit board", message)
