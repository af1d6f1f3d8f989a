"""The header drops into any C or C++ program."""

import subprocess

import pytest

from halfhash import export
from tests.export.drivers import BUILDS, STRICT
from tests.support import program, run
from tests.support.models import MAKERS, half_model

LANGUAGES = {"c99": ["-xc", "-std=c99"], "c++11": ["-xc++", "-std=c++11"]}


@pytest.mark.parametrize("build", BUILDS)
@pytest.mark.parametrize("language", LANGUAGES)
@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_it_compiles_alone_without_a_warning(tmp_path, compiler, language, build):
    for n_bits in (1, 32, 57):
        export.write(half_model(300, n_bits), tmp_path / f"bits{n_bits}.h")
    for kind, make in MAKERS.items():
        export.write(make(3, 9), tmp_path / f"{kind}.h")
    source = "".join(f'#include "{header.name}"\n' for header in tmp_path.iterdir())
    (tmp_path / "use.c").write_text(source * 2)
    flags = *LANGUAGES[language], *STRICT, *BUILDS[build], "-O2", "-ffreestanding"
    run(program(compiler), *flags, "-c", "use.c", cwd=tmp_path)


@pytest.mark.parametrize("build", BUILDS)
def test_two_models_link_from_two_files_and_state_their_sizes(tmp_path, build):
    a, b = half_model(128, 9, seed=1), half_model(300, 64, seed=2)
    export.write(a, tmp_path / "a.h")
    export.write(b, tmp_path / "other.h", name="b")
    for function in ("first", "second"):
        (tmp_path / f"{function}.c").write_text(f"""
            #include <stdio.h>
            #include "a.h"
            #include "other.h"
            void {function}(void) {{
                uint8_t x[300] = {{0}}, code[8];
                a_encode_u8(x, code);
                b_encode_u8(x, code);
                printf("%d %d %d %llu ", A_FEATURES, A_BITS, A_BYTES, A_FINGERPRINT);
                printf("%d %d %d %llu ", B_FEATURES, B_BITS, B_BYTES, B_FINGERPRINT);
            }}""")
    (tmp_path / "main.c").write_text(
        "void first(void), second(void); int main(void) { first(); second(); }"
    )
    run(program("gcc"), *STRICT, *BUILDS[build], *tmp_path.glob("*.c"), cwd=tmp_path)
    printed = [int(word) for word in run(tmp_path / "a.out").split()]
    assert printed == [128, 9, 2, a.fingerprint, 300, 64, 8, b.fingerprint] * 2


def test_two_models_of_one_name_stop_the_build(tmp_path):
    for seed in (1, 2):
        export.write(half_model(128, 64, seed), tmp_path / f"{seed}.h", name="sift")
    (tmp_path / "use.c").write_text('#include "1.h"\n#include "2.h"\n')
    result = subprocess.run([program("gcc"), "-c", "use.c"], cwd=tmp_path, capture_output=True)
    assert result.returncode != 0
    assert b"Two different models are named sift" in result.stderr


@pytest.mark.parametrize(
    ("flag", "has_table"), [("-O2", False), ("-Os", True), ("-DHALFHASH_SMALL", True)]
)
def test_only_a_build_for_size_has_a_table(tmp_path, flag, has_table):
    export.write(half_model(128, 64), tmp_path / "sift.h")
    assert (b"sift_pairs_" in run(program("gcc"), flag, "-E", tmp_path / "sift.h")) == has_table


@pytest.mark.parametrize("level", ["-O0", "-Os", "-O2"])
def test_a_mixed_model_calls_no_library(tmp_path, level):
    export.write(MAKERS["mixed"](20, 64), tmp_path / "m.h")
    use = "void use(const float *x, uint8_t *code) { m_encode_f32(x, code); }"
    (tmp_path / "use.c").write_text(f'#include "m.h"\n{use}\n')
    flags = level, "-ffreestanding", "-fno-stack-protector", "-fno-pic"
    run(program("gcc"), *flags, "-c", "use.c", cwd=tmp_path)
    assert run(program("nm"), "--undefined-only", tmp_path / "use.o") == b""
