"""The rules that keep the C modules apart, and let a package join them by concatenation."""

import re

import pytest

from tests.encoder_c.cache import compiled
from tests.encoder_c.machines import BUILDS, RUNTIME, SOURCES

# The folders of src/, and which others each may include. All may include the public headers.
MAY_INCLUDE = {
    "core": [],
    "simd": ["core"],
    "encode": ["core", "simd"],
    "search": ["core", "simd"],
    "decode": ["core", "simd", "encode"],
    "keypoints": ["core", "simd", "encode"],
    "index": ["core", "simd", "encode", "search", "decode"],
    "geometry": ["core"],
    "gallery": ["core", "encode", "keypoints", "index", "geometry"],
}

SRC = RUNTIME / "src"
FILES = sorted(SRC.rglob("*.[ch]"))
INCLUDE = re.compile(r'#include "(.+)"')
# What a line at file scope defines: a macro, an enum's constants, a type, a function or a table.
DEFINITIONS = [
    r"^#define (\w+)",
    r"^(?:typedef )?enum \{([^}]*)\}",
    r"^(?:typedef .*)?\} (\w+);",
    r"^typedef [\w ]*?(\w+)(?:[(\[;]| __attribute__)",
    r"^(?:\w+ )*(?:static|INLINE)\s[\w\s*]*?(?:(?:ISA|DOT)\()?(\w+)(?:\)?\(|\[| =)",
    r"^\w+_DEFINE_\w+\((\w+)",
]


def folder_of(path):
    return path.relative_to(SRC).parts[0].removesuffix(".c")


def code_of(path):
    return re.sub(r"/\*.*?\*/", "", path.read_text(), flags=re.DOTALL)


def includes_of(path):
    return [(path.parent / name).resolve() for name in INCLUDE.findall(code_of(path))]


def test_includes_run_one_way():
    assert {folder_of(path) for path in FILES} == set(MAY_INCLUDE)
    wrong = [
        (path, included)
        for path in FILES
        for included in includes_of(path)
        if included.parent != RUNTIME / "include"
        and folder_of(included) != folder_of(path)
        and (included.suffix == ".c" or folder_of(included) not in MAY_INCLUDE[folder_of(path)])
    ]
    assert wrong == []


def test_each_module_includes_every_source_of_its_folder():
    included = [path for source in SOURCES for path in includes_of(source)]
    assert sorted(included) == sorted(SRC.glob("*/**/*.c"))


def test_only_bodies_are_included_under_a_condition():
    """A package holds any other file once, at the place where it is first included."""
    wrong = []
    for path in [*FILES, *RUNTIME.glob("include/*.h")]:
        has_guard = path.suffix == ".h" and not path.name.endswith("_body.h")
        depth = -has_guard
        for line in code_of(path).splitlines():
            depth += line.startswith("#if") - line.startswith("#endif")
            if depth > 0 and INCLUDE.match(line) and not line.endswith('_body.h"'):
                wrong.append((path, line))
    assert wrong == []


def test_names_start_with_their_folders_name():
    """A package's public names all hold an underscore, so a macro without one is safe too."""
    defined = {
        (folder_of(path), name)
        for path in FILES
        for pattern in DEFINITIONS
        for found in re.findall(pattern, code_of(path), re.MULTILINE)
        for name in re.findall(r"(?:^|,)\s*(\w+)", found)
    }
    samples = {"search_codes", "SEARCH_GROUP", "search_scan", "search_scan_one", "search_word_at"}
    assert samples <= {name for _, name in defined}
    wrong = [
        (folder, name)
        for folder, name in defined
        if not name.lower().startswith((f"{folder}_", "halfhash_"))
        and not re.fullmatch("[A-Z]+", name)
    ]
    assert wrong == []


@pytest.mark.parametrize("name", ["guarded", "aarch64", "cortex-m55", "wasm32"])
def test_the_modules_compile_as_one_file(name):
    build = BUILDS[name]
    before = [word for source in SOURCES[:-1] for word in ("-include", source)]
    flags = [word for word in build.words if not word.startswith("-Wl,")]
    compiled(f"joined-{name}", build.compiler, *flags, "-O0", "-c", *before, SOURCES[-1])
