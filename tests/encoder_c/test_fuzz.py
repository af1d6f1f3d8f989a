"""A short, seeded run of the fuzzer. For a long one, set HALFHASH_FUZZ_RUNS and pass -s."""

import os
import re

from tests.encoder_c.cache import compiled
from tests.encoder_c.machines import DRIVER, SOURCES, STRICT
from tests.support import run
from tests.support.models import MAKERS, pixel_model

RUNS = int(os.environ.get("HALFHASH_FUZZ_RUNS", 20_000))


def test_no_blob_makes_the_reader_the_encoder_or_the_extractor_misbehave(tmp_path):
    corpus = tmp_path / "corpus"
    checks = "-fsanitize=fuzzer,address,undefined", "-fno-sanitize-recover"
    fuzzer = compiled("fuzz", "clang", *checks, *STRICT, *SOURCES, DRIVER / "fuzz.c")
    corpus.mkdir()
    for name, make in MAKERS.items():
        for shape in [(1, 1), (3, 9), (33, 2)]:
            make(*shape).save(corpus / f"{name}-{shape[0]}")
    for n_bits in range(1, 5):
        pixel_model(n_bits).save(corpus / f"pixels-{n_bits}")
    options = "-seed=1", f"-runs={RUNS}", "-max_len=1024", "-timeout=20"
    report = run(fuzzer, corpus, *options, cwd=tmp_path).decode()
    print(f"{RUNS} inputs, {report}")
    assert int(re.search(r"(\d+) batches encoded", report)[1]) > RUNS / 20
    assert int(re.search(r"(\d+) keypoints found", report)[1]) > 0
