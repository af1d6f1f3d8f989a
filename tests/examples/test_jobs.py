import ctypes
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import halfhash
from halfhash.data import load_sample
from tests.support import ROOT, oracle, program, run
from tests.support.scenes import write_sequence

EXAMPLES = ROOT / "examples"
SPEC = halfhash.load("sift-256")._spec


@pytest.mark.slow
def test_the_app_prints_the_same_matches_as_the_oracle():
    program("cmake")
    run(EXAMPLES / "app/build.sh", "my build")
    rows = load_sample().descriptors[:200]
    rows[::2].tofile("a.raw")
    rows[1::2].tofile("b.raw")
    printed = run("my build/app", "a.raw", "b.raw").decode().splitlines()
    codes = oracle.encode(SPEC, rows)
    expected = oracle.match(codes[::2], codes[1::2], 800, 256, True)
    assert len(expected) > 10
    np.testing.assert_array_equal(np.loadtxt(printed), expected)

    Path("b.raw").write_bytes(bytes(129))
    refused = subprocess.run(["my build/app", "a.raw", "b.raw"], capture_output=True)
    assert (refused.returncode, refused.stdout) == (1, b"")
    assert b"rows of 128 bytes" in refused.stderr


@pytest.mark.slow
def test_the_firmware_links_for_cortex_m4_and_its_source_encodes_on_the_host():
    run(EXAMPLES / "firmware/build.sh", "out")
    elf = Path("out/encoder.elf").read_bytes()
    assert int.from_bytes(elf[18:20], "little") == 40  # EM_ARM
    assert Path("out/halfhash_blob.bin").read_bytes() in elf

    sources = EXAMPLES / "firmware/encoder.c", *Path("out/halfhash-sources/src").glob("*.c")
    flags = "-shared", "-fPIC", "-DHALFHASH_PORTABLE", "-DHALFHASH_HALF_ONLY", "-Iout"
    run(program("cc"), *flags, *sources, "-o", "encoder.so")
    library = ctypes.CDLL(str(Path("encoder.so").resolve()))
    rows, code = load_sample().descriptors[:1], ctypes.create_string_buffer(32)
    assert library.encoder_start() == 0
    assert library.encoder_encode(rows.tobytes(), code) == 0
    assert code.raw == oracle.encode(SPEC, rows).tobytes()


@pytest.mark.slow
def test_the_code_in_the_usage_note_of_a_build_compiles_with_the_headers_that_it_names():
    halfhash.export.build(halfhash.load("sift-256"), "out", "cortex-m4")
    note = Path("out/halfhash-usage.txt").read_text()
    includes, calls = re.search(r"(    #include.*?)\n\n(.*?)\n\n", note, re.DOTALL).groups()
    source = (
        f"#include <stdlib.h>\n{includes}\n"
        "int use(uint8_t *rows, uint8_t *codes, uint8_t *others, halfhash_hit *hits,\n"
        f"        size_t n_rows, size_t n_others, size_t n_hits) {{\n{calls}\nreturn 0; }}\n"
    )
    run(program("cc"), "-Werror", "-fsyntax-only", "-Iout", "-xc", "-", input=source.encode())


def test_the_benchmark_prints_each_score_beside_that_of_sift():
    folder = write_sequence(Path("scene"))
    printed = run(sys.executable, EXAMPLES / "benchmark_keypoints.py", folder, "sift-64")
    _, codes, sift = (line.split() for line in printed.decode().splitlines()[:3])
    score = halfhash.evaluation.matching(halfhash.load("sift-64"), folder)
    assert (codes[:2], sift[:2]) == (["sift-64", "8"], ["SIFT", "128"])
    assert float(codes[2]) == pytest.approx(score.mean_average_precision, abs=1e-3)
    assert float(sift[2]) == pytest.approx(score.sift.mean_average_precision, abs=1e-3)
    assert min(float(codes[3]), float(codes[4])) > 0


def test_the_benchmark_names_a_mistake_in_one_line():
    command = sys.executable, EXAMPLES / "benchmark_keypoints.py", "absent"
    refused = subprocess.run(command, capture_output=True, text=True)
    (line,) = refused.stderr.splitlines()
    assert (refused.returncode, refused.stdout) == (1, "")
    assert "absent" in line
