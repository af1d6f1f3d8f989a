"""What the packages of a model share."""

from pathlib import Path
from typing import Any

from halfhash.bindings import Model
from halfhash.export._blob import takes_pixels
from halfhash.export._templates import render


def render_files(
    form: str, paths: list[str], model: Model, name: str, **more: Any
) -> dict[str, bytes]:
    """A package's files, each from the template of its own name in the folder `form`."""
    values = {
        "model": model,
        "name": name,
        "NAME": name.upper(),
        "takes_pixels": takes_pixels(model._spec),
        **more,
    }
    return {path: render(f"{form}/{Path(path).name}.j2", **values) for path in paths}
