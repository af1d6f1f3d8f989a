"""Turn a model into files for a device."""

from importlib import import_module as _import_module
from typing import TYPE_CHECKING as _TYPE_CHECKING

from halfhash._moved import alias_moved_modules

__all__ = ["Build", "build", "write"]

# Pickles of release 1 name this module.
alias_moved_modules(__name__, {"_build": "_cross.build"})

if _TYPE_CHECKING:
    from halfhash.export._blob import blob_of as blob_of
    from halfhash.export._contents import contents_of as contents_of
    from halfhash.export._cross.build import BLOB_NAME as BLOB_NAME
    from halfhash.export._cross.build import Build, build
    from halfhash.export._cross.compiler import find_compiler as find_compiler
    from halfhash.export._cross.frame import textured_frame as textured_frame
    from halfhash.export._cross.frame import with_picture_from as with_picture_from
    from halfhash.export._cross.harness import linker_script as linker_script
    from halfhash.export._cross.targets import TARGETS as TARGETS
    from halfhash.export._cross.targets import Target as Target
    from halfhash.export._cross.targets import find_target as find_target
    from halfhash.export._folders import check_folder as check_folder
    from halfhash.export._folders import write_folder as write_folder
    from halfhash.export._forms import FORMS as FORMS
    from halfhash.export._forms.amalgamation import amalgamate as amalgamate
    from halfhash.export._forms.npm import npm_files as npm_files
    from halfhash.export._write import write
else:
    # Names are imported on first use, since every command reads FORMS for its help.
    _NAMES = {
        "_blob": ["blob_of"],
        "_contents": ["contents_of"],
        "_cross.build": ["BLOB_NAME", "Build", "build"],
        "_cross.compiler": ["find_compiler"],
        "_cross.frame": ["textured_frame", "with_picture_from"],
        "_cross.harness": ["linker_script"],
        "_cross.targets": ["TARGETS", "Target", "find_target"],
        "_folders": ["check_folder", "write_folder"],
        "_forms": ["FORMS"],
        "_forms.amalgamation": ["amalgamate"],
        "_forms.npm": ["npm_files"],
        "_write": ["write"],
    }

    def __getattr__(name: str) -> object:
        for module, names in _NAMES.items():
            if name in names:
                return getattr(_import_module(f"{__name__}.{module}"), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return __all__
