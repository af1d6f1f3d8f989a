"""Import an optional dependency, or say which extra installs it."""

from importlib import import_module
from typing import Any

_EXTRA_OF = {
    "cv2": "vision",
    "yaml": "vision",
    "matplotlib": "plot",
    "h5py": "hdf5",
    "pillow_heif": "heic",
    "ziglang": "cross",
}


class MissingExtraError(ImportError):
    """An optional dependency is not installed."""


def is_installed(module: str) -> bool:
    try:
        require(module)
    except MissingExtraError:
        return False
    return True


def require(module: str) -> Any:
    package = module.partition(".")[0]
    try:
        return import_module(module)
    except ImportError as error:
        extra = _EXTRA_OF[package]
        raise MissingExtraError(
            f"This needs {package}, which the '{extra}' extra brings. "
            f"In halfhash's source folder, run: pip install '.[{extra}]'"
        ) from error
