"""The Android package: a Gradle library module with CMake, JNI and one Java class."""

import re

from halfhash._files import StrPath
from halfhash.bindings import Model
from halfhash.export._blob import takes_pixels
from halfhash.export._folders import write_folder
from halfhash.export._forms.amalgamation import amalgamate
from halfhash.export._runtime import OS_HEADER, ROW_MODULES, with_prefix
from halfhash.export._templates import render

_DEFAULT_PACKAGE = "halfhash"
_JAVA_KEYWORDS = (
    "abstract assert boolean break byte case catch char class const continue default do double "
    "else enum extends false final finally float for goto if implements import instanceof int "
    "interface long native new null package private protected public return short static strictfp "
    "super switch synchronized this throw throws transient true try void volatile while"
)
_KOTLIN_KEYWORDS = "as", "fun", "in", "is", "object", "typealias", "typeof", "val", "var", "when"


def write_android(model: Model, path: StrPath, name: str, package: str | None) -> None:
    package = _DEFAULT_PACKAGE if package is None else _check_package(package)
    # The affixes keep clear of Java's own classes and of the system's libraries.
    class_name = "".join(word[0].upper() + word[1:] for word in name.split("_")) + "Encoder"
    values = {
        "model": model,
        "takes_pixels": takes_pixels(model._spec),
        "name": name,
        "package": package,
        "kotlin_package": ".".join(
            f"`{part}`" if part in _KOTLIN_KEYWORDS else part for part in package.split(".")
        ),
        "class_name": class_name,
        "library": f"halfhash_{name}",
        # JNI joins a name's parts with "_", and so writes a real underscore as "_1".
        "jni_prefix": f"Java.{package}.{class_name}".replace("_", "_1").replace(".", "_"),
    }
    templates = {
        "README.md": "README.md",
        "build.gradle.kts": "build.gradle.kts",
        "consumer-rules.pro": "consumer-rules.pro",
        "src/main/AndroidManifest.xml": "AndroidManifest.xml",
        "src/main/cpp/CMakeLists.txt": "CMakeLists.txt",
        "src/main/cpp/java-names.h": "java-names.h",
        f"src/main/java/{package.replace('.', '/')}/{class_name}.java": "Encoder.java",
    }
    files = {file: render(f"android/{source}.j2", **values) for file, source in templates.items()}
    # A blob that is loaded at run time may be of any kind. Java has no call that takes pixels.
    native = amalgamate(model, name, every_kind=True, modules=ROW_MODULES)
    native[f"{name}_os.h"] = with_prefix(OS_HEADER.encode(), name)
    native["java-natives.c"] = with_prefix(render("android/java-natives.c"), name)
    write_folder(path, files | {f"src/main/cpp/{file}": text for file, text in native.items()})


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
