"""One C function that encodes and matches with any package, and what it must print."""

import re

import numpy as np

from tests.support import oracle
from tests.support.models import random_rows

# Text that would break out of a C comment or a template.
HOSTILE = '*/ #error "injected"\n{{ 1 / 0 }} \\'

_REPORT = """
static void report_pkg(void) {
    static uint8_t room[PKG_MEMORY_SIZE];
    static const uint8_t rows[] = {%s};
    enum { N = sizeof rows / PKG_FEATURES, HALF = N / 2 };
    uint8_t codes[N * PKG_BYTES];
    pkg_hit hits[HALF];
    size_t count = 0;
    pkg_encode_u8(pkg_init(room, sizeof room), rows, N, 0, codes);
    pkg_match(codes, HALF, codes + HALF * PKG_BYTES, HALF, PKG_BYTES, NULL, hits, &count,
              pkg_cpu_features());
    for (size_t i = 0; i < sizeof codes; i++)
        printf("<%%d>\\n", codes[i]);
    for (size_t i = 0; i < count; i++)
        printf("<%%d><%%d><%%d>\\n", (int)hits[i].query, (int)hits[i].index, (int)hits[i].distance);
}
"""


def report(model, name, n_rows=6):
    """The source of `report_NAME`, and the numbers that it prints if it is right."""
    rows = random_rows(np.uint8, n_rows, model.n_features)
    near = rows[::-1].copy()
    near[:, :2] = 255 - near[:, :2]
    rows = np.vstack([rows, near])
    codes = model.encode(rows)
    oracle.assert_agrees(model._spec, rows, codes)
    hits = oracle.match(codes[:n_rows], codes[n_rows:], 800, model.n_bits, True)
    assert hits
    source = _REPORT.replace("pkg", name).replace("PKG", name.upper())
    return (
        f'#include "{name}.h"\n#include <stdio.h>\n' + source % ",".join(map(str, rows.ravel())),
        [*codes.ravel().tolist(), *np.ravel(hits).tolist()],
    )


def numbers(printed):
    return [int(number) for number in re.findall(rb"<(\d+)>", printed)]


def snippet(note, language):
    return re.search(f"```{language}\n(.*?)```", note.read_text(), re.DOTALL)[1]
