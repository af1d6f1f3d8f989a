"""`halfhash train`"""

import ast
import pkgutil
import sys
import time
from collections.abc import Callable, Sequence
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from typing import Annotated, Any

import typer
from numpy.typing import NDArray
from typer.core import TyperCommand

import halfhash
from halfhash._files import StrPath, check_output, together
from halfhash.bindings import check_replaces_own_kind
from halfhash.cli._arguments import Jobs, Json, check_stdout_is_free, error_context
from halfhash.cli._output.console import (
    is_stdout,
    json_fields,
    plural,
    print_json,
    print_stderr,
    print_written,
)
from halfhash.data import (
    COLMAP_SUFFIXES,
    PHOTO_SUFFIXES,
    check_codes_output,
    photo_files,
    read_labelled,
    save_codes,
    split_key,
)
from halfhash.export import FORMS

_OPTION_FOR = {
    "method": "--method",
    "extractor": "--extractor",
    "n_bits": "--bits",
    "random_state": "--seed",
    "n_jobs": "--jobs",
}
_EXTRACTOR_MODULE = "your_extractor"
_CONSTANTS = {"true": True, "false": False, "none": None, "null": None}


class TrainCommand(TyperCommand):
    """Lists the methods in its help. They import scikit-learn, so only this help loads them."""

    def format_epilog(self, ctx: Any, formatter: Any) -> None:
        from halfhash.trainer import DEFAULT_METHOD, METHODS

        with formatter.section("Methods"):
            formatter.write_text(
                ", ".join(f"{m} (the default)" if m == DEFAULT_METHOD else m for m in METHODS)
            )


def train(
    data: Annotated[
        str,
        typer.Argument(
            metavar="DATA",
            help="Feature vectors (FILE or FILE:KEY), a folder of photos, or a COLMAP .db file.",
        ),
    ],
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="FILE", help="The .hhm model file to write.")
    ],
    labels: Annotated[
        str | None,
        typer.Option(
            "--labels",
            "-l",
            metavar="LABELS",
            help="Each row's class or 0/1 tags: FILE, FILE:KEY or a column of the table. "
            "Without it, k-means clusters are the classes.",
        ),
    ] = None,
    extractor: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help="What finds keypoints in photos: sift (the default), pixels, or your own "
            "FILE.py:FUNCTION or MODULE:FUNCTION. Give pixels also for rows that extract found.",
        ),
    ] = None,
    method: Annotated[
        str | None, typer.Option("--method", "-m", metavar="NAME", help="One of those below.")
    ] = None,
    bits: Annotated[int, typer.Option("--bits", "-b", metavar="N", help="Code length.")] = 128,
    seed: Annotated[
        int, typer.Option(metavar="N", help="The same seed and data give the same model.")
    ] = 0,
    param: Annotated[
        list[str] | None,
        typer.Option("--param", "-p", metavar="K=V", help="A parameter of the method. Repeatable."),
    ] = None,
    codes: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE",
            help="Also write the training rows' codes, as encode does: the learned ones, if any.",
        ),
    ] = None,
    jobs: Jobs = None,
    as_json: Json = False,
) -> None:
    """Learn a model from features, photos or a COLMAP database."""
    sources = [data] if labels is None else [data, labels]
    check_stdout_is_free(as_json, output, codes)
    _check_outputs(output, codes, [split_key(source)[0] for source in sources])
    parameters = dict(map(_parse_parameter, param or []))

    from halfhash.trainer import DEFAULT_METHOD, configure, fit_model

    is_default = method is None
    method = DEFAULT_METHOD if method is None else method
    estimator = configure(method, bits, seed, jobs, parameters)  # Fails before data is read.
    chosen = None if extractor is None else _load_extractor(extractor, output, codes)
    X, y = _rows_and_labels(data, labels, chosen, output, codes, seed, jobs)
    start = time.perf_counter()
    with error_context(f"train on {' and '.join(sources)}"):
        model = fit_model(estimator, X, y, chosen)
    seconds = time.perf_counter() - start
    learned = getattr(estimator, "codes_", None)
    with together():  # The codes are only valid with this model, so write both or neither.
        model.save(output)
        if codes is not None:
            save_codes(codes, model.encode(X, n_jobs=jobs) if learned is None else learned)
    _warn_if_shadowed_by_bundled_model(output, model)
    if is_default and y is None and _look_like_embeddings(X):
        print_stderr(
            "Note: these rows look like embeddings. To search them with halfhash index, "
            "--method autoencoder finds more of the true neighbours."
        )
    if as_json:
        fields = {
            "path": str(output),
            "training_seconds": seconds,
            "codes_path": codes and str(codes),
            "codes": codes and ("encoded" if learned is None else "learned"),
        }
        print_json(fields | json_fields(halfhash.evaluation.summary(model)))
        return
    rows = f"{plural(len(X), 'row')} of {plural(model.n_features, 'feature')}"
    size = plural(model.n_bits, f"{method} bit")
    print_written(output, f"{size} from {rows}, in {seconds:.1f} s", beside=codes)
    if codes is not None:
        content = plural(len(X), "learned code")
        if learned is None:
            content = f"{plural(len(X), 'encoded row')}, since {method} learns no codes of its own"
        print_written(codes, content, beside=output)


def _look_like_embeddings(X: NDArray[Any]) -> bool:
    """Descriptors, pixels and counts are never negative."""
    return X.dtype.kind == "f" and bool((X[:1000] < 0).any())


def _warn_if_shadowed_by_bundled_model(output: Path, model: halfhash.Model) -> None:
    is_bare_name = str(output) == output.stem and output.is_file()
    if is_bare_name and halfhash.load(str(output)) != model:
        print_stderr(
            f"Warning: {output} also names a bundled model. To use yours, give ./{output}."
        )


def _check_outputs(output: Path, codes: Path | None, inputs: Sequence[StrPath]) -> None:
    check_output(output, inputs)
    if output.suffix in FORMS["blob"].wrong_suffixes:
        raise ValueError(f"{output} reads as C source. Write a .hhm file, and then export that.")
    if not is_stdout(output):
        check_replaces_own_kind(output, "model")
    if codes is None:
        return
    check_codes_output(codes, inputs)
    if codes.resolve() == output.resolve():
        raise ValueError(f"{codes} is also the model's file. Give --codes another name.")


def _rows_and_labels(
    data: str,
    labels: str | None,
    extractor: str | Callable[..., Any] | None,
    output: Path,
    codes: Path | None,
    seed: int,
    jobs: int | None,
) -> tuple[NDArray[Any], NDArray[Any] | None]:
    is_folder = bool(data) and Path(data).is_dir()
    is_database = not is_folder and Path(data).suffix.lower() in COLMAP_SUFFIXES
    if (is_database and extractor) or (not is_folder and callable(extractor)):
        raise ValueError(f"{data} is not a folder of photos. Give one, or leave out --extractor.")
    if extractor == "pixels" and not is_folder and Path(data).suffix.lower() in PHOTO_SUFFIXES:
        raise ValueError(f"{data} is one photo. Put your photos in a folder, and give that.")
    if not is_folder and not is_database:
        return read_labelled(data, labels)
    if labels is not None:
        raise ValueError(f"The tracks in {data} are its labels. Leave out --labels.")
    if not is_folder:
        return halfhash.data.tracks_from_colmap(data, random_state=seed)
    files = photo_files(data)
    # The model and the codes of an earlier run may lie among the photos, and may be replaced.
    files = [file for file in files if file.suffix.lower() != ".hhm"]
    if codes is not None:
        files = [file for file in files if file.absolute() != codes.absolute()]
    _check_outputs(output, codes, files)
    with error_context(f"train on {data}"):
        return halfhash.data.tracks_from_photos(
            files, extractor=extractor or "sift", random_state=seed, n_jobs=jobs
        )


def _load_extractor(name: str, output: Path, codes: Path | None) -> str | Callable[..., Any]:
    if name in ("sift", "pixels"):
        return name
    source, _, attribute = name.rpartition(":")
    if not (source and attribute):
        raise ValueError(
            f"There is no extractor {name!r}. "
            "Give sift, pixels, FILE.py:FUNCTION or MODULE:FUNCTION."
        )
    try:
        if source.endswith(".py"):
            _check_outputs(output, codes, [source])
            source = _import_file(Path(source))
        function: object = pkgutil.resolve_name(f"{source}:{attribute}")
    except (ImportError, AttributeError, SyntaxError) as error:
        raise ValueError(f"Cannot load the extractor {name}: {error}.") from None
    if not callable(function):
        raise ValueError(f"The extractor {name} is a {type(function).__name__}. Name a function.")
    return function


def _import_file(file: Path) -> str:
    """Import a file that may import its neighbours, under a name that no other module has."""
    spec: Any = spec_from_file_location(_EXTRACTOR_MODULE, file)
    sys.path.append(str(file.resolve().parent))
    sys.modules[_EXTRACTOR_MODULE] = module_from_spec(spec)
    spec.loader.exec_module(sys.modules[_EXTRACTOR_MODULE])
    return _EXTRACTOR_MODULE


def _parse_parameter(text: str) -> tuple[str, object]:
    """K=V, where V is a number, true, false, none, a Python literal, or else plain text."""
    name, equals, value = (part.strip() for part in text.partition("="))
    name = name.replace("-", "_")
    if not (equals and name.isidentifier()):
        raise ValueError(f"--param {text} is not of the form K=V, as in --param n_clusters=100.")
    if name in _OPTION_FOR:
        raise ValueError(f"{name} has its own option. Use {_OPTION_FOR[name]} {value}.")
    try:
        return name, ast.literal_eval(value)
    except (ValueError, SyntaxError):
        return name, _CONSTANTS.get(value.lower(), value)
