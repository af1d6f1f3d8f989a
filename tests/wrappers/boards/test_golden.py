"""The C packages give every golden vector on bare Cortex-M and RISC-V boards, under QEMU."""

import base64
import hashlib
import json
from pathlib import Path

import numpy as np
import pytest

import halfhash
from halfhash import export
from tests.export.drivers import STRICT
from tests.export.firmware import HARNESS
from tests.golden.record_wrappers import PIXEL_BYTES
from tests.support import ROOT, program, run

pytestmark = pytest.mark.slow

FOLDER = ROOT / "tests/golden"
GOLDEN = json.loads((FOLDER / "wrappers.json").read_text())
SUFFIXES = {"uint8": "u8", "int8": "i8", "int16": "i16", "float32": "f32"}
EMBEDDED_INDEX = "cosine.hhi"


class Cases:
    """The text of cases.h. Each line that it prints has a type, a value and a tolerance."""

    def __init__(self):
        self.arrays, self.calls, self.expected = {}, [], []

    def array(self, values, dtype="uint8"):
        data = values if isinstance(values, bytes) else np.array(values, dtype).tobytes()
        return "(const void *)" + self.arrays.setdefault(data, f"array_{len(self.arrays)}")

    def sized(self, data):
        return f"{self.array(data)}, {len(data)}"

    def file(self, name):
        return self.sized((FOLDER / name).read_bytes())

    def image(self, image):
        """C takes no rotation, so a turned image gets bytes of its own."""
        form, width, stride = image["format"], image["width"], image["stride"]
        pixels = np.frombuffer(base64.b64decode(GOLDEN["frame"]), np.uint8).reshape(-1, stride)
        if image["rotation"]:
            pixels = pixels[:, : width * PIXEL_BYTES[form]].reshape(len(pixels), width, -1)
            pixels = np.rot90(pixels, -image["rotation"] // 90)
            width, stride = pixels.shape[1], 0
        form = f"POSTERS_FORMAT_{form.upper().replace('565', '565_')}"
        return f"&(posters_image){{{self.array(pixels)}, {width}, {len(pixels)}, {stride}, {form}}}"

    def expect(self, dtype, values, tolerance=0):
        values = list(values) if isinstance(values, bytes) else values
        self.expected.append((dtype, values, tolerance))

    def text(self):
        arrays = (
            f"static const uint8_t {name}[] __attribute__((aligned(8))) = "
            f"{{{str(list(data))[1:-1]}}};\n"
            for data, name in self.arrays.items()
        )
        return "".join(arrays) + "static void run_cases(void) {\n" + ";\n".join(self.calls) + ";}\n"


def add_encoding(cases):
    for case in GOLDEN["encode"]:
        model, codes = halfhash.load(FOLDER / case["model"]), bytes.fromhex(case["codes"])
        rows = f"{cases.array(case['rows'], case['type'])}, {len(codes) // model.n_bytes}"
        encoder = f"encoder_of({cases.file(case['model'])})"
        cases.calls.append(f"notes_encode_{SUFFIXES[case['type']]}({encoder}, {rows}, 0, out)")
        cases.calls.append(f"emit(out, {len(codes)})")
        cases.expect("uint64", [int(case["fingerprint"], 16)])
        cases.expect("uint8", codes)


def add_keypoints(cases):
    for case in GOLDEN["extract"]:
        image = cases.image(case["image"])
        cases.calls.append(f"extract({cases.file('pixels.hhm')}, {image}, {case['n_keypoints']})")
        cases.expect("float32", case["keypoints"])
        cases.expect("uint8", bytes.fromhex(case["codes"]))

    case, size = GOLDEN["match"], halfhash.load(FOLDER / "pixels.hhm").n_bytes
    sides = (bytes.fromhex(case[side]) for side in ("queries", "database"))
    sides = ", ".join(f"{cases.array(codes)}, {len(codes) // size}" for codes in sides)
    ruled = case["ruled"]
    rules = f"{round(1000 * ruled['ratio'])}, {ruled['max_distance']}, {ruled['mutual']:d}"
    cases.calls.append(f"match({sides}, {size}, &(notes_rules){{{rules}}})")
    for hits in case["two_nearest"], case["default"], ruled["hits"]:
        cases.expect("int32", hits)


def add_indexes(cases):
    for case in GOLDEN["search"]:
        is_embedded, k = case["index"] == EMBEDDED_INDEX, case["k"]
        cases.calls.append(
            "stored = notes_open(memory, NOTES_OPEN_MEMORY)"
            if is_embedded
            else f"notes_index_open(&stored, memory, sizeof memory, {cases.file(case['index'])}, 0)"
        )
        codes, count = cases.array(bytes.fromhex(case["codes"])), len(case["within"]["offsets"]) - 1
        values, form = (cases.array(case["rows"], "f4"), "F32") if case["rows"] else (codes, "CODE")
        rows = f"&(notes_rows){{{values}, {count}, 0, NOTES_TYPE_{form}}}"
        allowed = f"{cases.array(case['allowed'], 'int64')}, {len(case['allowed'])}"
        for key, only in ("nearest", "NULL, 0"), ("nearest_allowed", allowed):
            cases.calls.append(f"search({rows}, &(notes_search){{{k}, 1.0f, {only}}})")
            is_held = np.arange(k) < np.diff(case[key]["offsets"])[:, None]
            ids, distances = np.full(is_held.shape, -1), np.full(is_held.shape, np.inf)
            ids[is_held] = np.array(case[key]["ids"], np.int64)
            distances[is_held] = case[key]["distances"]
            cases.expect("int64", ids)
            cases.expect("float32", distances, 0.001 * is_embedded)
        cases.calls.append(f"within({codes}, {count}, {case['radius']})")
        for dtype, key in ("uint32", "offsets"), ("int64", "ids"), ("float32", "distances"):
            cases.expect(dtype, case["within"][key])

    case = GOLDEN["changed_index"]
    rows = f"{cases.array(case['rows'], 'f4')}, {len(case['ids'])}, 0, NOTES_TYPE_F32"
    ids = ", ".join(cases.array(case[key], "int64") for key in ("ids", "removed"))
    cases.calls.append(f"encoder_of({cases.file(case['model'])})")
    cases.calls.append(f"change_index(&(notes_rows){{{rows}}}, {ids})")
    cases.expect("uint64", [halfhash.load(FOLDER / case["model"]).fingerprint])
    cases.expect("sha256", case["sha256"])


def add_galleries(cases):
    for case in GOLDEN["find"]:
        camera = f"{cases.array(case['camera'], 'f4')}, {case['real_width']}f"
        cases.calls.append(f"find({cases.image(case['image'])}, {camera})")
        cases.expect("uint32", [len(case["sightings"])])
        for one in case["sightings"]:
            cases.expect("uint8", one["name"].encode())
            cases.expect("float32", one["corners"], 0.1)
            cases.expect("float32", one["rotation"] + one["translation"], 0.01)

    case = GOLDEN["changed_gallery"]
    added, removed = (cases.sized(case[key].encode()) for key in ("added", "removed"))
    cases.calls.append(f"change_gallery({added}, {cases.image(case['image'])}, {removed})")
    cases.expect("sha256", case["sha256"])


@pytest.fixture(scope="module")
def sources(tmp_path_factory):
    folder, cases = tmp_path_factory.mktemp("golden"), Cases()
    export.write(halfhash.Index.load(FOLDER / EMBEDDED_INDEX), folder / "notes", to="c")
    export.write(halfhash.Gallery.load(FOLDER / "pictures.hhg"), folder / "posters", to="c")
    for add in add_encoding, add_keypoints, add_indexes, add_galleries:
        add(cases)
    (folder / "cases.h").write_text(cases.text())
    return folder, cases.expected


@pytest.mark.parametrize(
    ("name", "cc", "float_abi", "cpu"),
    [
        # The dialect and the level are those of Arduino's cores. In it GCC fuses float operations.
        ("cortex-m4", "arm-none-eabi-gcc -std=gnu11 -Os", "hard", "cortex-m4"),
        # An instruction that the chips lack would fault.
        ("riscv32", None, "soft", "rv32,a=off,f=off,d=off"),
        ("riscv32", None, "hard", "rv32,d=off"),
    ],
)
def test_a_board_gives_every_golden_vector(sources, tmp_path, name, cc, float_abi, cpu):
    (folder, expected), target = sources, export.TARGETS[name]
    if cc:
        program(cc.split()[0])
    compiler = export.find_compiler(target, cc, float_abi)
    packages = [folder / package / f"{package}.c" for package in ("notes", "posters")]
    objects = compiler.compile_all(packages, tmp_path, "-ffreestanding", *STRICT)
    own = Path(__file__).with_name("golden.c"), HARNESS / f"platform_{target.board.platform}.c"
    includes = [f"-I{path}" for path in (HARNESS, folder, folder / "notes", folder / "posters")]
    objects += compiler.compile_all(own, tmp_path, "-ffreestanding", *includes)
    script, firmware = tmp_path / "board.ld", tmp_path / "golden.elf"
    script.write_text(export.linker_script(target.board))
    compiler.run(*objects, "-nostdlib", "-lgcc", "-T", script, "-o", firmware)

    emulator, *board = target.emulator
    options = "-cpu", cpu, "-nographic", "-semihosting", "-kernel", firmware
    lines = run(program(emulator), *board, *options, input=b"", timeout=120).decode().splitlines()
    for line, (dtype, values, tolerance) in zip(lines, expected, strict=True):
        if dtype == "sha256":
            assert hashlib.sha256(bytes.fromhex(line)).hexdigest() == values
            continue
        found, values = np.frombuffer(bytes.fromhex(line), dtype), np.array(values, dtype).ravel()
        if tolerance:
            np.testing.assert_allclose(found, values, rtol=0, atol=tolerance)
        else:
            np.testing.assert_array_equal(found, values, strict=True)
