"""Link a test's firmware against a build, and run it under QEMU."""

from halfhash.export import linker_script
from tests.export.drivers import HERE
from tests.support import ROOT, program, run

HARNESS = ROOT / "encoder_c/harness"


def run_firmware(compiler, source, built, runtime, folder, ram_bytes):
    """Returns its bytes of flash and of RAM. The linker script counts 2 KB of stack as RAM."""
    target, firmware = compiler.target, folder / "firmware.elf"
    script = linker_script(target.board._replace(ram_bytes=ram_bytes))
    (folder / "board.ld").write_text(script + "RAM_END = RAM_ORIGIN + RAM_LENGTH;\n")
    sources = HERE / source, HARNESS / f"platform_{target.board.platform}.c"
    objects = compiler.compile_all(sources, folder, "-ffreestanding", "-I", built, "-I", HARNESS)
    flags = *compiler.no_libc, "-Wl,--gc-sections", "-T", folder / "board.ld"
    compiler.run(*objects, *runtime, *flags, "-o", firmware)

    emulator, *board = target.emulator
    options = "-nographic", "-semihosting", "-kernel", firmware
    run(program(emulator), *board, *options, cwd=folder, input=b"")
    code, data, zeros = map(int, run(program("size"), firmware).split()[6:9])
    return code + data, data + zeros
