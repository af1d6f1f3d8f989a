"""An exported gallery gives Python's sightings, through the code in its own README."""

import io
import re
import textwrap

import pytest

import halfhash
from halfhash import export
from halfhash.export import _contents
from tests.export.drivers import STRICT
from tests.export.galleries import assert_pythons_sightings, frames, read_sightings, ten_pictures
from tests.export.packages import snippet
from tests.export.test_index_packages import filled
from tests.support import program, run

MAIN = """
#include <stdio.h>
static void write_size(size_t size) {
    const uint32_t word = (uint32_t)size;
    fwrite(&word, sizeof word, 1, stdout);
}

int main(void) {
    static uint8_t pixels[HEIGHT * WIDTH];
    pkg_sighting seen[4];
    size_t count;
    set_up();
    while (fread(pixels, sizeof pixels, 1, stdin)) {
        if (find_pictures(pixels, seen, 4, &count))
            return 1;
        write_size(count);
        for (size_t i = 0; i < count; i++) {
            fwrite(seen[i].corners, sizeof seen[i].corners, 1, stdout);
            write_size(seen[i].picture.name_size);
            fputs(seen[i].picture.name, stdout);
        }
    }
    /* The constant is enough for a frame of any size, and wastes little on one of a usual shape. */
    for (size_t width = 1; width <= 8192; width += 1 + width / 16)
        for (size_t height = 1; height <= 8192; height += 1 + height / 16)
            if (PKG_WORK_MEMORY(width, height) < pkg_gallery_work_size(stored, width, height))
                return 2;
    if (PKG_WORK_MEMORY(WIDTH, HEIGHT) > pkg_gallery_work_size(stored, WIDTH, HEIGHT) + 8192)
        return 3;
    return PKG_PICTURES != pkg_gallery_count(stored) || pkg_open(pixels, 1) != NULL;
}
"""


@pytest.mark.parametrize(
    ("name", "flags"),
    [
        ("gallery", "-O0 -DHALFHASH_PORTABLE"),
        pytest.param(
            "posters",
            "-O0 -fsanitize=address,undefined -fno-sanitize-recover",
            marks=pytest.mark.slow,
        ),
        pytest.param("geometry", "-O1 -xc++ -std=c++11", marks=pytest.mark.slow),
    ],
)
def test_the_readmes_code_gives_pythons_sightings(tmp_path, name, flags):
    export.write(ten_pictures(), tmp_path, to="c", name=name)
    assert not any(b"injected" in file.read_bytes() for file in tmp_path.iterdir())
    main = MAIN.replace("pkg", name).replace("PKG", name.upper())
    (tmp_path / "main.c").write_text(snippet(tmp_path / "README.md", "c") + main)
    run(program("clang"), *STRICT, *flags.split(), "main.c", f"{name}.c", "-o", "app", cwd=tmp_path)
    printed = run(tmp_path / "app", input=frames().tobytes())
    assert_pythons_sightings(read_sightings(io.BytesIO(printed)))


def test_a_blob_is_the_gallerys_file(tmp_path):
    export.write(ten_pictures(), tmp_path / "posters.bin", to="blob")
    assert (tmp_path / "posters.bin").read_bytes() == ten_pictures().to_bytes()


def test_an_empty_gallery_is_exported(tmp_path):
    export.write(halfhash.Gallery(), tmp_path, to="c", name="none")
    assert "#define NONE_PICTURES 0" in (tmp_path / "none.h").read_text()


@pytest.mark.parametrize("to", ["header"])
def test_a_form_that_cannot_hold_a_gallery_is_refused(tmp_path, to):
    with pytest.raises(ValueError, match="not a gallery"):
        export.write(ten_pictures(), tmp_path / "posters", to=to)
    assert not list(tmp_path.iterdir())


USES = {
    "Find pictures": (
        "static uint8_t pixels[320 * 240]; halfhash_sighting sightings[1];"
        "size_t capacity = 1, count = 0; if (!fread(pixels, sizeof pixels, 1, stdin)) return 1;",
        'printf("%s", count ? sightings[0].picture.name : "");',
    ),
    "Search": (
        "uint8_t query[3]; size_t k = 1; int64_t ids[1]; float distances[1];"
        "if (!fread(query, sizeof query, 1, stdin)) return 1;",
        'printf("%d", (int)distances[0]);',
    ),
}


@pytest.mark.slow
@pytest.mark.parametrize("title", USES)
def test_a_build_works_as_its_note_says(tmp_path, title):
    if title == "Search":
        saved, queries = filled("codes")
        given, expected = queries[0], f"{saved.search_codes(queries[:1], 1)[0].item():.0f}"
    else:
        saved, given, expected = ten_pictures(), frames()[-3], "f"
    built = export.build(saved, tmp_path, "linux-x86_64", cc=f"{program('clang')} -O0")
    assert built.model_bytes == len(saved.to_bytes())
    note = (tmp_path / "halfhash-usage.txt").read_text()
    use = textwrap.dedent(re.search(f"^{title}\n(.*?)^Time it", note, re.M | re.S)[1]).strip()
    include, body = use.split("\n", 1)
    before, after = USES[title]
    main = f"#include <stdio.h>\n{include}\nint main(void) {{ {before} {body} {after} }}\n"
    (tmp_path / "main.c").write_text(main)
    run(program("clang"), *STRICT, "main.c", "libhalfhash.a", cwd=tmp_path)
    assert run(tmp_path / "a.out", input=given.tobytes()).decode() == expected


@pytest.mark.slow
def test_a_gallery_too_large_for_c_source_is_built_as_a_blob_alone(tmp_path, monkeypatch):
    monkeypatch.setattr(_contents, "_MAX_EMBEDDED_BYTES", 1000)
    with pytest.warns(UserWarning, match="Only halfhash_blob.bin holds it"):
        export.build(ten_pictures(), tmp_path, "linux-x86_64", cc=f"{program('clang')} -O0")
    assert (tmp_path / "halfhash_blob.bin").read_bytes() == ten_pictures().to_bytes()
    header = (tmp_path / "halfhash_blob.h").read_text()
    assert "HALFHASH_WORK_MEMORY" in header
    assert "halfhash_blob[" not in header
