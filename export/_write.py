"""The one call that exports a model, an index or a gallery, in any form."""

import warnings
from importlib import import_module
from pathlib import Path

from halfhash._files import StrPath
from halfhash.bindings import Gallery, Index, Model, Saved, check_model
from halfhash.export._blob import takes_pixels
from halfhash.export._contents import contents_of
from halfhash.export._forms import FORMS
from halfhash.export._forms.names import check_name, name_from_path


def write(
    model: Saved,
    path: StrPath,
    to: str = "header",
    name: str | None = None,
    *,
    package: str | None = None,
    url: str | None = None,
) -> None:
    """Export `model` to `path`. A failure leaves existing files as they were.

    Parameters
    ----------
    model : Model, Index or Gallery
        An index or a gallery takes any form but "header", and is first checked for damage. A pixel
        model brings keypoint extraction with it, or else a warning that the form only encodes rows.
    path : str or path
    to : {"header", "blob", "c", "android", "swiftpm", "npm", "arduino"}
        "header" is one C file that needs no runtime. "blob" is the file as the runtime reads it,
        which for a model is without the record of its training. The others are folders that hold
        the runtime, the file and a README.md. Missing parents of a folder are made.
    name : str, optional
        The prefix of the C names: "sift" gives `sift_encode_u8` and `SIFT_BYTES`. The default
        comes from the file's name, so `my-model.h` gives `my_model`. A blob holds no name.
    package : str, optional
        The Java package, for "android" only.
    url : str, optional
        The library's web page, for "arduino" only. Arduino's Library Manager needs one.

    Examples
    --------
    >>> halfhash.export.write(model, "sift.h")
    >>> halfhash.export.write(model, "sift.bin", to="blob")
    >>> halfhash.export.write(model, "sift", to="c")
    >>> halfhash.export.write(index, "notes", to="c")
    """
    if not isinstance(model, Index | Gallery):
        check_model(model)
    if not isinstance(to, str) or to not in FORMS:
        raise ValueError(f"Cannot export to {to!r}. Choose one of: {', '.join(FORMS)}.")
    form, output = FORMS[to], Path(path)
    if to == "header" and not isinstance(model, Model):
        kind = "an index" if isinstance(model, Index) else "a gallery"
        others = ", ".join(key for key in FORMS if key != to)
        raise ValueError(f"A header holds a model, and not {kind}. Choose one of: {others}.")
    if package is not None and form.option != "package":
        raise ValueError(f"Only android takes a Java package. Leave it out to export to {to}.")
    if url is not None and form.option != "url":
        raise ValueError(f"Only arduino takes a URL. Leave it out to export to {to}.")
    if output.suffix in form.wrong_suffixes and not output.is_dir():
        remedy = "Name a folder" if form.is_folder else "Choose another name or form"
        raise ValueError(f"{path} reads as another kind of file: {to} is {form.summary}. {remedy}.")
    name = name_from_path(path) if name is None else check_name(name)
    held = model if isinstance(model, Model) else contents_of(model)
    writer = getattr(import_module(f"halfhash.export._forms.{form.module}"), f"write_{to}")
    options = {"package": package, "url": url}
    writer(held, path, name, *([options[form.option]] if form.option else []))
    if form.rows_only and isinstance(model, Model) and takes_pixels(model._spec):
        warnings.warn(
            f"{form.rows_only} encodes this pixel model's rows, but cannot find keypoints in a "
            'frame. For that, use the "c" package on a 32- or 64-bit CPU.',
            stacklevel=2,
        )
