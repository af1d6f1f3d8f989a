"""Run the timing harness under QEMU, and count the instructions that it executes."""

import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path

from halfhash._progress import task
from halfhash.bindings import Gallery, Model, check_model
from halfhash.evaluation._devices.report import JOBS, DeviceReport, as_report, find_reports
from halfhash.export import Target, build, find_target

_COUNTING_ENV = {"HALFHASH_COUNTED": "1"}
_CHUNK_BYTES = 1 << 20
# The log's entries: a block's translation, with a line of dashes for each instruction in it; a run
# of a block; and the cancelling of a run that was just logged, when a host timer interrupts QEMU.
_ENTRY = re.compile(
    rb"^(?:Trace \d+: (\w+) \[\w+/(\w+)/|(OP:)|( ---- )"
    rb"|Stopped execution of TB chain before (\w+))",
    re.MULTILINE,
)


def count_instructions(model: Model | Gallery, target: str) -> DeviceReport:
    """Build the harness for `target`, and count exactly what each kernel executes under QEMU.

    For a gallery it also counts each stage of finding a picture in a frame.
    Instructions are not time: for that, run the harness on a device.

    Examples
    --------
    >>> count_instructions(model, "cortex-m55").kernels[-1].batch.median  # doctest: +SKIP
    """
    if not isinstance(model, Gallery):
        check_model(model)
    chosen = find_target(target)
    command = emulator_command(chosen)
    with tempfile.TemporaryDirectory() as folder:
        harness = build(model, folder, target=target).harness
        if harness is None:
            kind, parts = (
                ("gallery", "pictures") if isinstance(model, Gallery) else ("model", "bits")
            )
            raise ValueError(
                f"The {kind} does not fit the emulated board of {target}. Use fewer {parts}, or a "
                "target with more memory."
            )
        (fields,) = find_reports(_output_of(command, harness))
        with task("Counting instructions", 1):
            counts = trace(command, harness, fields["begin"], fields["end"])
    jobs = [kernel[job] for kernel in fields["kernels"] for job in JOBS if job in kernel]
    if len(counts) != 1 + len(jobs) or not all(counts):
        raise OSError(f"The log of {command[0]} lacks the harness's marks. Try another QEMU.")
    for job, count in zip(jobs, counts[1:], strict=True):
        # The first count is of a job that does nothing.
        job.update(median=(count - counts[0]) / job["items"], spread=0)
    return as_report(fields, target)


def emulator_command(target: Target) -> list[str]:
    """Return the QEMU command that runs a program, whose path is to be appended."""
    on_a_device = f"run the harness from `halfhash build --target {target.name}` on a device"
    if not target.emulator:
        raise ValueError(
            f"No emulator counts instructions for {target.name}. Choose a Linux, Android, "
            f"Cortex-M or RISC-V target, or build and {on_a_device}."
        )
    name, *options = target.emulator
    if not (program := shutil.which(name)):
        raise FileNotFoundError(
            f"{target.name} runs under {name}, which is not installed. Install QEMU (on Debian and "
            f"Ubuntu, the package {target.emulator_package}), or {on_a_device}."
        )
    if target.board:
        options += ["-display", "none", "-serial", "none", "-monitor", "none"]
        options += ["-semihosting-config", "enable=on,arg=#", "-kernel"]
    elif target.architecture == "x86_64":
        options += ["-cpu", "max"]  # for AVX2
    return [program, *options]


def trace(command: Sequence[str], program: Path, begin: int, end: int) -> list[int]:
    """Count the instructions that `program` executes on each pass from `begin` to `end`."""
    with subprocess.Popen(
        [command[0], "-d", "op,exec,nochain", *command[1:], program],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        env=os.environ | _COUNTING_ENV,
    ) as emulator:
        log = emulator.stderr
        assert log is not None
        try:
            chunks = iter(lambda: log.read(_CHUNK_BYTES) + log.readline(), b"")
            return count_between(chunks, begin, end)
        except BaseException:
            emulator.kill()
            raise


def count_between(chunks: Iterable[bytes], begin: int, end: int) -> list[int]:
    """Add up the lengths of the blocks that ran. The log comes in chunks of whole lines.

    QEMU translates a block just before its first run, and names it by its place in the host's
    memory. Stepping one instruction at a time gives the same counts from a far longer log.
    """
    lengths: dict[bytes, int] = {}
    counts: list[int] = []
    executed, translated, begun = 0, 0, None
    for chunk in chunks:
        for block, address, is_new, is_instruction, cancelled in _ENTRY.findall(chunk):
            if block:
                if translated:
                    lengths[block], translated = translated, 0
                place = int(address, 16)
                if place == begin:
                    begun = executed
                elif place == end and begun is not None:
                    counts.append(executed - begun)
                    begun = None
                executed += lengths.get(block, 0)
            elif is_instruction:
                translated += 1
            elif is_new:
                translated = 0
            else:
                executed -= lengths.get(cancelled, 0)
    return counts


def _output_of(command: Sequence[str], harness: Path) -> str:
    result = subprocess.run(
        [*command, harness],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        errors="replace",
        env=os.environ | _COUNTING_ENV,
    )
    # A harness that ran to the end puts any failure in its report.
    if not result.stdout.endswith("\n}\n"):
        tail = (result.stdout + result.stderr).strip()[-500:]
        raise OSError(f"{command[0]} stopped with status {result.returncode}:\n{tail}")
    return result.stdout
