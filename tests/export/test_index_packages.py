"""An exported index gives Python's results, through the code in its own README."""

import re
import sys

import numpy as np
import pytest

import halfhash
from halfhash import export
from halfhash.export import _contents
from tests.export.drivers import STRICT
from tests.export.packages import HOSTILE, snippet
from tests.support import models, program, run

K = 5
MAIN = """
#include <stdio.h>
int main(void) {
    static %s query[%d];
    int64_t ids[5];
    float distances[5];
    set_up();
    while (fread(query, sizeof query, 1, stdin)) {
        if (find_nearest(query, 5, ids, distances))
            return 1;
        fwrite(ids, sizeof ids, 1, stdout);
        fwrite(distances, sizeof distances, 1, stdout);
    }
    return NAME_open(query, 1) != NULL;
}
"""


def filled(kind, n_rows=400):
    """An index, and queries of the type that its README takes."""
    X = np.random.default_rng(0).normal(size=(n_rows + 20, 24)).astype("f4")
    codes = np.packbits(X > 0, axis=1)
    if kind == "codes":
        index = halfhash.Index(n_bytes=3)
    elif kind == "pixels":
        index = halfhash.Index(models.pixel_model(24))
    elif kind == "autoencoder":
        index = halfhash.Index(halfhash.train(X[:400], method=kind, n_bits=40), "cosine")
    elif kind == "half":
        index = halfhash.Index(models.half_model(24, 40, training={"method": HOSTILE}))
    else:
        index = halfhash.Index(models.linear_model(24, 40))
    rows, add = (codes, index.add_codes) if kind in ("codes", "pixels") else (X, index.add)
    add(rows[20:], ids=2**40 - 7 * np.arange(n_rows))
    return index, rows[:20]


@pytest.mark.parametrize(
    ("kind", "name", "flags"),
    [
        ("autoencoder", "notes", "-DHALFHASH_PORTABLE"),
        ("codes", "index", "-DHALFHASH_PORTABLE"),
        *(
            pytest.param(*case, marks=pytest.mark.slow)
            for case in [
                ("autoencoder", "decode", "-O0 -fsanitize=address,undefined -fno-sanitize-recover"),
                ("half", "Half_2", "-xc++ -std=c++11"),
                ("linear", "linear", ""),
                ("pixels", "camera", "-DHALFHASH_PORTABLE"),
            ]
        ),
    ],
)
def test_the_readmes_code_gives_pythons_results(tmp_path, kind, name, flags):
    index, queries = filled(kind, 20_000)
    export.write(index, tmp_path, to="c", name=name)
    assert "injected" not in (tmp_path / f"{name}.c").read_text()
    by_codes = queries.dtype == np.uint8
    main = MAIN.replace("NAME", name) % ("uint8_t" if by_codes else "float", queries.shape[1])
    (tmp_path / "main.c").write_text(snippet(tmp_path / "README.md", "c") + main)
    run(program("clang"), *STRICT, *flags.split(), "main.c", f"{name}.c", "-o", "app", cwd=tmp_path)

    printed = run(tmp_path / "app", input=queries.tobytes())
    found = np.frombuffer(printed, [("ids", "i8", K), ("distances", "f4", K)])
    opened = halfhash.Index.from_bytes(index.to_bytes())
    distances, ids = (opened.search_codes if by_codes else opened.search)(queries, K)
    np.testing.assert_array_equal(found["ids"], ids)
    np.testing.assert_allclose(found["distances"], distances, atol=1e-5)


def test_the_package_also_encodes_with_the_indexs_model(tmp_path):
    index, queries = filled("half")
    export.write(index, tmp_path, to="c", name="notes")
    (tmp_path / "main.c").write_text(
        """#include "notes.h"
        #include <stdio.h>
        int main(void) {
            static uint8_t memory[NOTES_MEMORY_SIZE], code[NOTES_BYTES];
            float row[NOTES_FEATURES];
            return !fread(row, sizeof row, 1, stdin) ||
                   notes_encode_f32(notes_init(memory, sizeof memory), row, 1, 0, code) ||
                   !fwrite(code, sizeof code, 1, stdout);
        }"""
    )
    run(program("gcc"), *STRICT, "-DHALFHASH_PORTABLE", "main.c", "notes.c", cwd=tmp_path)
    code = run(tmp_path / "a.out", input=queries[0].tobytes())
    assert code == index.model.encode(queries[0]).tobytes()


@pytest.mark.slow
def test_on_cortex_m_the_index_is_constant_and_nothing_is_a_variable(tmp_path):
    pytest.importorskip("ziglang")
    export.write(filled("autoencoder")[0], tmp_path, to="c", name="notes")
    target = "-target", "thumb-freestanding-eabihf", "-mcpu=cortex_m4+vfp4d16sp", "-ffreestanding"
    cc = sys.executable, "-m", "ziglang", "cc", *target, *STRICT, "-Os"
    run(*cc, "-c", "notes.c", "-o", "notes.o", cwd=tmp_path)
    listing = run(program("nm"), tmp_path / "notes.o").decode()
    assert " R notes_blob" in listing
    assert not re.search(r" [bBdDC] | U (?!__aeabi_)", listing)


def test_a_blob_is_the_indexs_file(tmp_path):
    index, _ = filled("half")
    export.write(index, tmp_path / "notes.bin", to="blob")
    assert sorted(halfhash.Index.load(tmp_path / "notes.bin").ids) == sorted(index.ids)


def test_a_models_package_holds_nothing_of_the_index(tmp_path):
    export.write(filled("autoencoder")[0].model, tmp_path, to="c", name="plain")
    assert not re.search("plain_index|plain_decode", (tmp_path / "plain.c").read_text())


@pytest.mark.parametrize("to", ["header"])
def test_a_form_that_cannot_hold_an_index_is_refused(tmp_path, to):
    with pytest.raises(ValueError, match="not an index"):
        export.write(filled("half")[0], tmp_path / "notes", to=to)
    assert not list(tmp_path.iterdir())


def test_an_index_too_large_for_c_source_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(_contents, "_MAX_EMBEDDED_BYTES", 1000)
    with pytest.raises(ValueError, match="as a blob"):
        export.write(filled("half")[0], tmp_path / "notes", to="c")
    assert not list(tmp_path.iterdir())
