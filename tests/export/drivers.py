"""Programs that run a header exported as `model.h`, on this machine and on a simulated AVR."""

import re
import subprocess
from pathlib import Path

import numpy as np

from tests.support import program, run

HERE = Path(__file__).parent
ANDROID_HEADERS = Path("/usr/include/android/nativehelper")
STRICT = ["-Wall", "-Wextra", "-pedantic", "-Wconversion", "-Wshadow", "-Wundef", "-Werror"]
SANITIZERS = ["-fsanitize=address,undefined,float-cast-overflow", "-fno-sanitize-recover=all"]
BUILDS = {"fast": [], "small": ["-DHALFHASH_SMALL"]}


def run_on_host(folder, batches, flags):
    """The codes of one batch of rows of each input type, and each one's distance to the last."""
    binary = folder / "host"
    run(program("gcc"), *STRICT, *flags, "-I", folder, HERE / "host.c", "-o", binary)
    rows = b"".join(batch.tobytes() for batch in batches)
    return _parse(run(binary, len(batches[0]), input=rows).decode())


def run_on_avr(folder, batches, compiler, flags):
    """As `run_on_host`. The program is left in `folder / "avr.elf"`."""
    values = ", ".join(str(byte) for batch in batches for byte in batch.tobytes())
    (folder / "rows.h").write_text(f"#define N_ROWS {len(batches[0])}\n#define ROWS {values}\n")
    binary = folder / "avr.elf"
    options = "-mmcu=atmega328p", *STRICT, *flags, "-I", folder
    run(program(compiler), *options, HERE / "avr.c", "-o", binary)
    command = program("simavr"), "-m", "atmega328p", "-f", "16000000", binary
    result = subprocess.run(command, capture_output=True, text=True, timeout=60, check=True)
    return _parse(result.stdout + result.stderr)


def _parse(printed):
    lines = re.findall(r"<([0-9a-f]+) ([0-9a-f]+)>", printed)
    codes = np.array([list(bytes.fromhex(code)) for code, _ in lines], np.uint8)
    return codes, [int(distance, 16) for _, distance in lines]
