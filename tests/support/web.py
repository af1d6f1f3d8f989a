"""Node, the npm packages that tests use, and Chromium."""

import fcntl
import os
import shutil
from functools import cache

from tests.support import ROOT, program, run

SOURCES = ROOT / "tests" / "support" / "web_tools"
TOOLS = ROOT / "build" / "web_tools"


@cache
def tools():
    """The folder in which web_tools/package.json is installed. It is kept between runs."""
    npm, wanted = program("npm"), (SOURCES / "package.json").read_bytes()
    TOOLS.mkdir(parents=True, exist_ok=True)
    with (TOOLS / "installed").open("a+b") as record:
        fcntl.flock(record, fcntl.LOCK_EX)
        shutil.copytree(SOURCES, TOOLS, dirs_exist_ok=True)
        record.seek(0)
        if record.read() != wanted:
            run(npm, "install", "--no-audit", "--no-fund", "--no-package-lock", cwd=TOOLS)
            record.truncate(0)
            record.write(wanted)
    return TOOLS


def tool(name):
    """The path of a command such as "tsc" or "vite"."""
    return tools() / "node_modules" / ".bin" / name


def run_with_chromium(script, *arguments, **options):
    """Run a Node script, and return what it printed. It gets a browser like this:

    const { launch, serve } = await import(process.env.CHROMIUM_HELPER);
    """
    variables = {
        "CHROMIUM": program("chromium"),
        "CHROMIUM_HELPER": (tools() / "chromium.mjs").as_uri(),
    }
    options = {"timeout": 300, "env": os.environ | variables} | options
    return run(program("node"), script, *arguments, **options).decode()
