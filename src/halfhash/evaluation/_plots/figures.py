"""Make and save figures without pyplot, so that no display or global state is needed."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from halfhash._extras import require
from halfhash._files import StrPath, check_output, replacing

_SUFFIXES = (".png", ".jpg", ".jpeg", ".svg", ".pdf")


def check_picture_output(path: StrPath, inputs: Iterable[StrPath] = ()) -> None:
    """Check the path of a drawing on photos, which needs no matplotlib."""
    check_output(path, inputs)
    if Path(path).suffix.lower() not in _SUFFIXES:
        raise ValueError(f"Cannot write {path}: a plot's extension is {', '.join(_SUFFIXES)}.")


def check_plot_output(path: StrPath, inputs: Iterable[StrPath] = ()) -> None:
    check_picture_output(path, inputs)
    require("matplotlib")


def new_figure(width: float, height: float) -> Any:
    return require("matplotlib.figure").Figure((width, height), dpi=110, layout="constrained")


def drawable(name: str) -> str:
    """A file name that is not UTF-8 holds surrogates, which no font can draw."""
    return name.encode(errors="backslashreplace").decode()


def save_figure(figure: Any, path: StrPath) -> None:
    with replacing(path) as file:
        figure.savefig(file, format=Path(path).suffix[1:].lower())
