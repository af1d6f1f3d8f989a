"""A snapshot of the current folder, to show that a command changed nothing."""

from pathlib import Path


def contents():
    return {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}
