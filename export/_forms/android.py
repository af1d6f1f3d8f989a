"""The Android package: a Gradle library module with CMake, JNI and the Java library."""

import re
from pathlib import Path

from halfhash._files import StrPath
from halfhash.bindings import Model
from halfhash.export._blob import takes_pixels
from halfhash.export._contents import Contents, file_of, kind_of
from halfhash.export._folders import write_folder
from halfhash.export._forms.amalgamation import amalgamate
from halfhash.export._runtime import LIBRARY_MODULES, with_prefix
from halfhash.export._templates import render

# These are the sources of a module named "name", in the default package.
_SOURCES = Path(__file__).parents[1] / "wrappers" / "android"
_PLACEHOLDER = re.compile(
    r"(?P<package>\bhalfhash(?=;|\.halfhash_name))|(?P<library>halfhash_name)"
    r"|(?P<stem>\bName(?=Model|Index|Gallery|Encoder))"
)
# Only an asset needs Android's own classes, so a model's module compiles on any JDK.
_CLASSES = {
    "model": ("NameModel", "NameEncoder"),
    "index": ("NameIndex", "Assets"),
    "gallery": ("NameGallery", "Assets"),
}
_EXTENSIONS = {"index": "hhi", "gallery": "hhg"}
_MAX_ASSET_BYTES = 2**31 - 1  # of a ByteBuffer
_TEMPLATES = (
    "README.md",
    "build.gradle.kts",
    "consumer-rules.pro",
    "src/main/AndroidManifest.xml",
    "src/main/cpp/CMakeLists.txt",
    "src/main/cpp/java-names.h",
)

_DEFAULT_PACKAGE = "halfhash"
_JAVA_KEYWORDS = (
    "abstract assert boolean break byte case catch char class const continue default do double "
    "else enum extends false final finally float for goto if implements import instanceof int "
    "interface long native new null package private protected public return short static strictfp "
    "super switch synchronized this throw throws transient true try void volatile while"
)
_KOTLIN_KEYWORDS = "as", "fun", "in", "is", "object", "typealias", "typeof", "val", "var", "when"


def write_android(held: Model | Contents, path: StrPath, name: str, package: str | None) -> None:
    package = _DEFAULT_PACKAGE if package is None else _check_package(package)
    # The affixes keep clear of Java's keywords and classes, and of the system's libraries.
    library, stem = f"halfhash_{name}", "".join(w[0].upper() + w[1:] for w in name.split("_"))
    kind, embedded = kind_of(held), held if isinstance(held, Model) else None
    values = {
        "model": held if isinstance(held, Model) else held.model,
        "kind": kind,
        "extension": _EXTENSIONS.get(kind),
        "takes_pixels": embedded is not None and takes_pixels(embedded._spec),
        "name": name,
        "stem": stem,
        "library": library,
        "namespace": f"{package}.{library}",
        "kotlin_package": ".".join(
            f"`{part}`" if part in _KOTLIN_KEYWORDS else part for part in package.split(".")
        ),
        # JNI joins a name's parts with "_", and so writes a real underscore as "_1".
        "jni_prefix": f"Java.{package}.{library}.Native".replace("_", "_1").replace(".", "_"),
    }
    files = {file: render(f"android/{Path(file).name}.j2", **values) for file in _TEMPLATES}
    if embedded is None:
        files[f"src/main/assets/{library}.{_EXTENSIONS[kind]}"] = _asset(held)
    files |= _java_files(kind, package=package, library=library, stem=stem)
    # A file that is loaded at run time may be of any kind.
    native = amalgamate(embedded, name, every_kind=True, modules=LIBRARY_MODULES)
    native["java-natives.c"] = with_prefix((_SOURCES / "cpp/java-natives.c").read_bytes(), name)
    files |= {f"src/main/cpp/{file}": text for file, text in native.items()}
    # Gradle builds all that it finds, so nothing of an earlier export may stay.
    write_folder(path, files, prune="src/main")


def _asset(held: Model | Contents) -> bytes:
    file = file_of(held)
    if len(file) > _MAX_ASSET_BYTES:
        raise ValueError(
            f"The {kind_of(held)} takes {len(file):,} bytes, and Java can map less than 2 GiB. "
            "Split it into several."
        )
    return file


def _java_files(kind: str, **names: str) -> dict[str, bytes]:
    def renamed(text: str) -> str:
        return _PLACEHOLDER.sub(lambda match: names[str(match.lastgroup)], text)

    files = {}
    extras = (_SOURCES / "held" / f"{class_name}.java" for class_name in _CLASSES[kind])
    for source in (*sorted(_SOURCES.glob("library/*.java")), *extras):
        text = renamed(source.read_text("ascii"))
        folder = text[len("package ") : text.index(";")].replace(".", "/")
        notice = "// Written by halfhash. Export again rather than edit.\n"
        files[f"src/main/java/{folder}/{renamed(source.name)}"] = (notice + text).encode()
    return files


def _check_package(package: str) -> str:
    if not isinstance(package, str):
        raise TypeError(f"The package must be a string, not {package!r}.")
    parts = package.split(".")
    for part in parts:
        if not re.fullmatch("[A-Za-z][A-Za-z0-9_]*", part):
            raise ValueError(
                f"The package {package!r} is not valid. Each part must start with a letter, and "
                "hold ASCII letters, digits and underscores, as in 'com.example.my_app'."
            )
        if part in _JAVA_KEYWORDS.split():
            raise ValueError(
                f"The package {package!r} holds the Java keyword {part!r}. "
                f"Write {part + '_'!r} instead."
            )
    if parts[0] in ("java", "kotlin"):
        raise ValueError(f"The package {package!r} belongs to the language. Choose another.")
    return package
