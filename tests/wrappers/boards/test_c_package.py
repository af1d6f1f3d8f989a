"""The C package as an ESP-IDF component, and as the way to an index or a gallery on a device."""

from pathlib import Path

import pytest

import halfhash
from halfhash import export
from tests.export.packages import numbers, report
from tests.support import program, run
from tests.support.models import half_model

IDF = Path(__file__).with_name("idf")
MODEL = half_model(40, 57)


@pytest.mark.parametrize("is_component", [True, False], ids=["a component", "within a component"])
def test_a_stand_in_for_esp_idf_builds_the_package(tmp_path, is_component):
    package, cmake = tmp_path / "sensor", program("cmake")
    export.write(MODEL, package, to="c")
    assert 'version: "1.0.0"' in (package / "idf_component.yml").read_text().splitlines()
    assert b"Registered" in run(cmake, f"-Dpackage={package}", "-P", IDF / "requirements.cmake")

    function, expected = report(MODEL, "sensor")
    (tmp_path / "main.c").write_text(function + "int main(void) { report_sensor(); }\n")
    settings = {
        "package": package,
        "main": tmp_path / "main.c",
        "COMPONENT_DIR": package if is_component else tmp_path,
        "library": "__idf_component" if is_component else "sensor::sensor",
        "CMAKE_C_FLAGS": "-Og -DHALFHASH_PORTABLE",
    }
    run(cmake, "-S", IDF, "-B", tmp_path / "build", *(f"-D{k}={v}" for k, v in settings.items()))
    run(cmake, "--build", tmp_path / "build")
    assert numbers(run(tmp_path / "build/firmware")) == expected
    if not is_component:  # ESP-IDF gives a component's functions their own sections itself.
        symbols = run(program("nm"), tmp_path / "build/firmware")
        assert b"sensor_match" in symbols
        assert b"sensor_within" not in symbols


def test_an_empty_index_and_gallery_bring_their_calls_to_a_model(tmp_path):
    export.write(halfhash.Index(MODEL), tmp_path, to="c", name="notes")
    export.write(halfhash.Gallery(), tmp_path / "posters", to="c")
    (tmp_path / "main.c").write_text("""#include "notes.h"
        #include "posters/posters.h"
        static uint8_t opened[NOTES_OPEN_MEMORY + POSTERS_OPEN_MEMORY], room[1 << 18], pixels[4096];
        static uint8_t work[POSTERS_WORK_MEMORY(64, 64) + (1 << 16)];
        int main(void) {
            notes_index *index;
            posters_gallery *gallery;
            const notes_rows rows = {pixels, 5, 0, NOTES_TYPE_U8};
            const posters_image image = {pixels, 64, 64, 0, POSTERS_FORMAT_GREY};
            return notes_index_copy(&index, room, sizeof room, notes_open(opened, sizeof opened), 9)
                || notes_index_add(index, &rows, NULL) || notes_index_count(index) != 5
                || posters_gallery_copy(&gallery, room, sizeof room,
                                        posters_open(opened, sizeof opened), 1, 1)
                || posters_gallery_add(gallery, "a", 1, &image, NULL, work, sizeof work)
                || posters_gallery_count(gallery) != 1;
        }""")
    sources = "main.c", "notes.c", "posters/posters.c"
    run(program("gcc"), "-DHALFHASH_PORTABLE", *sources, "-o", "app", cwd=tmp_path)
    run(tmp_path / "app")
