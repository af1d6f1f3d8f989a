"""Turn feature vectors into short binary codes, with the same bits on every device."""

from importlib import import_module as _import_module
from typing import TYPE_CHECKING, Any

from halfhash._version import __version__
from halfhash.bindings import (
    Gallery,
    Index,
    Keypoints,
    Model,
    Sighting,
    extract,
    find_homography,
    knn,
    load,
    match,
    within,
)

if TYPE_CHECKING:
    from halfhash import data, evaluation, export, trainer
    from halfhash.trainer import train

__all__ = [
    "Gallery",
    "Index",
    "Keypoints",
    "Model",
    "Sighting",
    "__version__",
    "data",
    "evaluation",
    "export",
    "extract",
    "find_homography",
    "knn",
    "load",
    "match",
    "train",
    "trainer",
    "within",
]


def __getattr__(name: str) -> Any:
    # These are imported on first use, so that loading and encoding never wait for scikit-learn.
    if name in ("data", "evaluation", "export", "trainer"):
        return _import_module(f"halfhash.{name}")
    if name == "train":
        return _import_module("halfhash.trainer").train
    raise AttributeError(f"module 'halfhash' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
