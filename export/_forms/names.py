"""The prefix of exported C names. It reaches the templates as it is, so it is checked here."""

import re
import warnings
from pathlib import Path

from halfhash._files import StrPath

# Its `_encode_u8` and the like would clash with the runtime's.
_RUNTIME_PREFIX = "halfhash"

# A package's name is also that of a header, a CMake target, a library and a Clang module.
_TAKEN = {
    "a system header": "alloca arduino arm_neon assert binary complex cpuid ctype endian errno "
    "fcntl features fenv float immintrin inttypes jni limits locale malloc math memory new "
    "sched search setjmp signal stdarg stdbool stddef stdint stdio stdlib string strings "
    "threads time unistd wchar",
    "a system library": "android c dl foundation log m swift",
    "a program's entry point": "main",
    "a CMake target": "all clean help install package test",
    "a keyword of module maps": "conflict exclude explicit export extern framework header link "
    "module private requires textual umbrella use",
}

# A sketch finds its core's headers before a library's. Every core has the first of these. The
# others belong to some cores, or to libraries that come with them.
_IN_EVERY_CORE = (
    "Client HardwareSerial IPAddress Print Printable Server Stream Udp WString pins_arduino"
)
_IN_SOME_CORES = (
    "Common EEPROM Esp FS HardwareI2C HardwareSerial_private HardwareSPI HID Interrupts pgmspace "
    "PluggableUSB Reset RingBuffer SERCOM SoftwareSerial SPI Tone Uart USB USBAPI USBCore USBDesc "
    "variant WCharacter WiFi WInterrupts Wire wiring_private WMath WProgram"
)

# An import of one of these never reaches a package.
_TAKEN_IN_NODE = {
    "Node": "assert async_hooks buffer child_process cluster console constants crypto dgram "
    "diagnostics_channel dns domain events fs http http2 https inspector module net node_modules "
    "os path perf_hooks process punycode querystring readline repl stream string_decoder sys "
    "timers tls trace_events tty url util v8 vm wasi worker_threads zlib",
}


def check_name(name: str) -> str:
    if not isinstance(name, str):
        raise TypeError(f"The name must be a string, not {name!r}.")
    if name.lower() == _RUNTIME_PREFIX:
        raise ValueError(f"The name {name!r} belongs to the runtime. Choose another.")
    if name != _nearest_name(name):
        raise ValueError(
            f"The name {name!r} cannot begin a C identifier. It must start with a letter, and "
            f"hold ASCII letters and digits joined by single underscores, as in "
            f"{_nearest_name(name)!r}."
        )
    return name


def check_package_name(name: str) -> None:
    _refuse_taken(name, _TAKEN)


def check_npm_name(name: str) -> None:
    _refuse_taken(name, _TAKEN_IN_NODE)


def _refuse_taken(name: str, taken: dict[str, str]) -> None:
    for owner, names in taken.items():
        if name.lower() in names.split():
            raise ValueError(f"The name {name!r} belongs to {owner}. {_remedy(name)}")


def check_arduino_name(name: str) -> None:
    """Refuses a name that builds nowhere, and warns of one that builds only in some places."""
    if name in _IN_EVERY_CORE.split():
        raise ValueError(
            f"The name {name!r} belongs to a header of Arduino's cores. {_remedy(name)}"
        )
    for header in f"{_IN_EVERY_CORE} {_IN_SOME_CORES}".split():
        if name.lower() == header.lower():
            where = (
                "on boards that have it"
                if name == header
                else "where file names ignore case, as on Windows and macOS"
            )
            warnings.warn(
                f"{name}.h clashes with Arduino's {header}.h {where}. {_remedy(name)}", stacklevel=4
            )


def _remedy(name: str) -> str:
    return f"Give the package another name with --name, such as {name + '_codes'!r}."


def name_from_path(path: StrPath) -> str:
    return _nearest_name(Path(path).absolute().stem)


def _nearest_name(text: str) -> str:
    # Leading and doubled underscores are reserved in C and C++. A keyword is a harmless prefix.
    words = re.findall("[A-Za-z0-9]+", text)
    if not words or words[0][0].isdigit() or "_".join(words).lower() == _RUNTIME_PREFIX:
        words.insert(0, "model")
    return "_".join(words)
