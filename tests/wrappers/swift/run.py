"""`make test-swift`: build exported packages with a real Swift toolchain, in build/swift."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import PIL.Image

import halfhash
from halfhash import export

HERE = Path(__file__).parent
GOLDEN = HERE.parents[1] / "golden"
WORK = HERE.parents[2] / "build" / "swift"
NUMBER = re.compile(r"-?\d+(?:\.\d+)?")

FRAME = "pixels: [UInt8], width: Int, height: Int, stride: Int"
PRINT_HITS = "print(hits.map { [$0.query, $0.index, $0.distance] })"
# For each package: what its README takes as given, and a line that prints what it made.
READMES = {
    "sift": ("rows: [UInt8], known: [UInt8]", PRINT_HITS),
    "front_camera": (f"{FRAME}, known: [UInt8]", PRINT_HITS),
    "posters": (FRAME, ""),
    "Index": ("row: [UInt8]", ""),
    "default": ("code: [UInt8]", ""),
}
# The same for the lines that use the C module.
C_READMES = {
    "sift": "let codes = Coder().encode(rows)",
    "front_camera": "let codes = Coder().extract(pixels, width: width, height: height, "
    "stride: stride).codes",
}


def with_swift(*command, **options):
    return subprocess.run([HERE / "with_swift.sh", *command], cwd=WORK, check=True, **options)


def swiftc(*flags):
    return [word for flag in flags for word in ("-Xswiftc", flag)]


def export_packages():
    large = halfhash.Index(n_bytes=512)  # more than C source can hold
    large.add_codes(np.random.default_rng(0).integers(0, 256, (40_000, 512), np.uint8))
    held = {
        "sift": halfhash.load("sift-64"),
        "front_camera": halfhash.load("pixels-128"),
        "posters": halfhash.Gallery.load(GOLDEN / "pictures.hhg"),
        "Index": halfhash.Index.load(GOLDEN / "model.hhi"),
        "default": large,
    }
    for name, saved in held.items():
        export.write(saved, WORK / name, to="swiftpm")
    return held


def write_readme_functions():
    for name, (parameters, printing) in READMES.items():
        blocks = re.findall("```swift\n(.*?)```", (WORK / name / "README.md").read_text(), re.S)
        imports, bodies = zip(*(block.split("\n", 1) for block in blocks), strict=True)
        lines = [*imports, f"func readme_{name}({parameters}) throws {{"]
        lines += ["do {", bodies[0], printing, "}"]
        if name in C_READMES:
            matching = "let hits = Coder().match(codes, known)"
            lines += ["do {", bodies[1], C_READMES[name], matching, printing, "}"]
        (WORK / "app" / "Sources" / f"Readme_{name}.swift").write_text("\n".join([*lines, "}\n"]))


def write_inputs(held):
    """Returns the lines that the app must print, each as a list of numbers."""
    random = np.random.default_rng(1)
    sift, camera, index = held["sift"], held["front_camera"], held["Index"]
    frame = np.asarray(PIL.Image.open(GOLDEN / "frame.png"))
    rows = random.integers(0, 256, (6, sift.n_features), np.uint8)
    inputs = {
        "frame": frame,
        "rows": rows,
        "known_rows": sift.encode(rows[::-1]),
        "known_frame": halfhash.extract(np.rot90(frame), camera, 50).codes,
        "row": random.integers(0, 4, (1, index.model.n_features), np.uint8),
        "code": random.integers(0, 256, (1, 512), np.uint8),
    }
    for name, values in inputs.items():
        (WORK / f"{name}.bin").write_bytes(values.tobytes())

    def hits(codes, known):
        return np.c_[halfhash.match(codes, inputs[known], return_distances=True)].ravel()

    def neighbours(distances, ids):
        return list(zip(ids[0].tolist(), distances[0].tolist(), strict=True))

    of_rows = hits(sift.encode(rows), "known_rows")
    of_frame = hits(halfhash.extract(frame, camera, 1000).codes, "known_frame")
    seen = held["posters"].find(frame)
    return [
        *[of_rows] * 2,
        *[of_frame] * 2,
        *([*map(int, NUMBER.findall(one.name)), *one.corners.ravel()] for one in seen),
        *neighbours(*index.search(inputs["row"], 5)),
        *neighbours(*held["default"].search_codes(inputs["code"], 5)),
        [len(rows), len(seen)],
        of_rows,
    ]


def test_library():
    flags = []
    if sys.platform != "darwin":
        outputs = "-emit-module", "-emit-library", "-static", "-o", "libCoreVideo.a"
        with_swift("swiftc", "CoreVideo.swift", "-module-name", "CoreVideo", *outputs)
        folder = with_swift("pwd", stdout=subprocess.PIPE, text=True).stdout.strip()
        flags = [*swiftc("-I", folder), "-Xlinker", f"{folder}/libCoreVideo.a"]
    # Swift 6's language mode gets a build of its own, as SwiftPM's test runner fails these flags.
    strict = swiftc("-swift-version", "6", "-warnings-as-errors")
    with_swift("swift", "build", "--package-path", "posters", *flags, *strict)
    with_swift("swift", "test", "--package-path", "library", "-c", "release", *flags)


def test_app(expected):
    """A debug build of five packages, in the language mode of their own manifests."""
    flags = swiftc("-strict-concurrency=complete", "-warnings-as-errors")
    with_swift("swift", "build", "--package-path", "app", *flags)
    printed = with_swift("app/.build/debug/app", stdout=subprocess.PIPE, text=True).stdout
    for line, numbers in zip(printed.splitlines(), expected, strict=True):
        found = NUMBER.findall(line.replace("SIMD2", ""))
        assert found, line
        for text, number in zip(found, numbers, strict=True):
            assert abs((float if "." in text else int)(text) - number) <= 0.1, (line, numbers)
    print(f"The app printed Python's results in all {len(expected)} lines.")


if __name__ == "__main__":
    shutil.rmtree(WORK, ignore_errors=True)
    shutil.copytree(HERE, WORK)
    shutil.copytree(GOLDEN, WORK / "golden")
    expected = write_inputs(export_packages())
    write_readme_functions()
    test_library()
    test_app(expected)
