"""Short, seeded runs of the fuzzer. For long ones, set HALFHASH_FUZZ_RUNS and pass -s."""

import os
import re

from tests.encoder_c.cache import compiled
from tests.encoder_c.machines import DRIVER, SOURCES, STRICT
from tests.support import run
from tests.support.models import MAKERS, pixel_model

RUNS = int(os.environ.get("HALFHASH_FUZZ_RUNS", 20_000))


def fuzz(folder, models, runs):
    """The fuzzer's report, starting from these models."""
    corpus = folder / "corpus"
    checks = "-fsanitize=fuzzer,address,undefined", "-fno-sanitize-recover"
    fuzzer = compiled("fuzz", "clang", *checks, *STRICT, *SOURCES, DRIVER / "fuzz.c")
    corpus.mkdir()
    for i, model in enumerate(models):
        model.save(corpus / str(i))
    options = "-seed=1", f"-runs={runs}", "-max_len=1024", "-timeout=20"
    report = run(fuzzer, corpus, *options, cwd=folder).decode()
    print(f"{runs} inputs, {report}")
    return report


def test_no_blob_makes_the_reader_or_the_encoder_misbehave(tmp_path):
    models = [make(*shape) for make in MAKERS.values() for shape in [(1, 1), (3, 9), (33, 2)]]
    report = fuzz(tmp_path, models, RUNS)
    assert int(re.search(r"(\d+) batches encoded", report)[1]) > RUNS / 20


def test_no_arguments_make_the_extractor_misbehave(tmp_path):
    report = fuzz(tmp_path, map(pixel_model, range(1, 17)), RUNS // 40)
    assert int(re.search(r"(\d+) keypoints found", report)[1]) > RUNS / 400
