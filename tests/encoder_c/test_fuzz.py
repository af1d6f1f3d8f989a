"""Short, seeded runs of the fuzzer. For long ones, set HALFHASH_FUZZ_SECONDS and pass -s."""

import os
import re
import struct
import subprocess

import numpy as np
import pytest

from halfhash import Gallery, Index
from tests.encoder_c.cache import compiled
from tests.encoder_c.machines import DRIVER, SOURCES, STRICT
from tests.support.images import clouds
from tests.support.indexes import clustered_codes, clustered_rows, index_of, spread_ids, trained
from tests.support.models import MAKERS, pixel_model

RUNS = 20_000
IS_LONG = "HALFHASH_FUZZ_SECONDS" in os.environ
FRAME = clouds(96, 96)


def fuzz(target, folder, inputs, runs, max_len=1024):
    """The fuzzer's report, starting from these inputs."""
    corpus = folder / "corpus"
    checks = "-fsanitize=fuzzer,address,undefined,float-cast-overflow", "-fno-sanitize-recover"
    # Optimising takes longer than a short run does.
    name, level = ("fuzz-long", "-O1") if IS_LONG else ("fuzz", "-O0")
    fuzzer = compiled(name, "clang", level, *checks, *STRICT, *SOURCES, DRIVER / "fuzz.c")
    corpus.mkdir()
    (folder / "frame").write_bytes(FRAME.tobytes())
    (folder / "model").write_bytes(pixel_model(77).to_bytes())
    for i, content in enumerate(inputs):
        (corpus / str(i)).write_bytes(content)
    # Compared values include addresses, so a run that learns from them does not repeat.
    seeded = ["-seed=1", "-use_cmp=0", "-reload=0", f"-runs={runs}", "-timeout=20"]
    options = [] if IS_LONG else seeded
    variables = os.environ | {"HALFHASH_FUZZ_TARGET": target}
    with (folder / "log").open("w") as log:
        command = fuzzer, corpus, f"-max_len={max_len}", "-print_final_stats=1", *options
        status = subprocess.run(
            command, cwd=folder, env=variables, stdout=log, stderr=log
        ).returncode
    report = (folder / "log").read_text(errors="replace")
    assert status == 0, f"The failing input is in {folder}.\n{report[-4000:]}"
    n_inputs = re.search(r"number_of_executed_units: (\d+)", report)[1]
    print(f"{n_inputs} inputs reached", re.findall(r"cov: (\d+)", report)[-1], "edges")
    return report


def test_no_blob_makes_the_reader_or_the_encoder_misbehave(tmp_path):
    models = [make(*shape) for make in MAKERS.values() for shape in [(1, 1), (3, 9), (33, 2)]]
    report = fuzz("model", tmp_path, [model.to_bytes() for model in models], RUNS)
    assert int(re.search(r"(\d+) batches encoded", report)[1]) > RUNS / 20


def test_no_arguments_make_the_extractor_misbehave(tmp_path):
    rng = np.random.default_rng(0)
    # The bytes are the choices that fuzz_extract.h lists, of which the eleventh is a mistake.
    inputs = [rng.bytes(10) + bytes([n]) + rng.bytes(300) for n in range(40)]
    report = fuzz("extractor", tmp_path, inputs, RUNS // 100)
    found, refused = map(int, re.search(r"(\d+) keypoints found, (\d+)", report).groups())
    assert found > RUNS / 400
    assert refused >= 7


def with_cells(n_bytes):
    """A small file in cells, by docs/reference/formats.md. Only large ones get cells."""
    codes, n_cells, n_groups = clustered_codes(20, n_bytes), 4, 2
    head = bytearray(index_of(codes).to_bytes()[:64])
    struct.pack_into("<III", head, 20, n_cells, n_groups, 99)
    starts = np.array([0, 5, 5, 12, 20, 0, 1, 4], "<u4")
    return head + b"".join(map(bytes, (codes, codes[: n_cells + n_groups], starts, range(20))))


def test_no_file_makes_the_index_misbehave(tmp_path):
    files = [with_cells(n_bytes) for n_bytes in (1, 4, 8, 32)]
    files += [index_of(clustered_codes(n, 5), spread_ids(n)).to_bytes() for n in (0, 1, 40)]
    for method, metric in [("rhalf", "l2"), ("autoencoder", "l2"), ("autoencoder", "cosine")]:
        index = Index(trained(method, 9), metric)
        index.add(clustered_rows(30))
        files.append(index.to_bytes())
    # The last 8 bytes of an input choose the calls' arguments.
    rng = np.random.default_rng(0)
    inputs = [file + rng.bytes(8) for file in files for _ in range(8)]
    report = fuzz("index", tmp_path, inputs, RUNS // 2, max_len=4096)
    searched, changed = map(int, re.search(r"(\d+) indexes searched, (\d+)", report).groups())
    assert searched > RUNS / 20
    assert changed > RUNS / 100


@pytest.mark.filterwarnings("ignore:.*too little texture")
def test_no_file_makes_the_gallery_misbehave(tmp_path):
    pictures = {"a": FRAME, "": FRAME[:1], "bb": clouds(64, 80, seed=1)}
    files = []
    for model, n_keypoints, count in [
        (pixel_model(9), 1, 0),
        (pixel_model(9), 5, 3),
        ("pixels-128", 100, 1),
        ("pixels-128", 60, 3),
    ]:
        gallery = Gallery(model, n_keypoints)
        for name in list(pictures)[:count]:
            gallery.add(name, pictures[name])
        files.append(gallery.to_bytes())
    rng = np.random.default_rng(0)
    inputs = [file + rng.bytes(8) for file in files for _ in range(8)]
    report = fuzz("gallery", tmp_path, inputs, RUNS // 40, max_len=4096)
    seen, changed = map(int, re.search(r"(\d+) sightings, (\d+)", report).groups())
    assert seen > RUNS / 4000
    assert changed > RUNS / 2000
