"""Keep old pickles loading after a module has moved, since a pickle names its class's module."""

import sys
from collections.abc import Mapping
from importlib import import_module
from types import ModuleType


class _Alias(ModuleType):
    """Stands in for a moved module, and imports it only when a class is asked for."""

    new_name: str

    def __getattr__(self, name: str) -> object:
        # Tools that scan `sys.modules` ask for names such as `__file__`, and must import nothing.
        if name.startswith("__"):
            raise AttributeError(name)
        return getattr(import_module(self.new_name), name)


def alias_moved_modules(package: str, moved: Mapping[str, str]) -> None:
    """Call this in a package's `__init__`, with its modules' old and new relative names."""
    for old, new in moved.items():
        alias = sys.modules[f"{package}.{old}"] = _Alias(f"{package}.{old}")
        alias.new_name = f"{package}.{new}"
