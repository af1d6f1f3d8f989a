"""`halfhash bench`"""

from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import halfhash
from halfhash._progress import task
from halfhash.bindings import Gallery, Model, load_any
from halfhash.cli._arguments import Json, error_context, keypoints_option, plot_option
from halfhash.cli._output.console import plural, print_json, print_json_by_model, print_written
from halfhash.cli._output.timings import (
    print_comparison,
    print_extraction,
    print_legend,
    print_recognition,
    print_timing,
)

if TYPE_CHECKING:
    from halfhash.evaluation import DeviceReport

_DEFAULT_MODEL = "sift-256"
_DEFAULT_PIXEL_MODEL = "pixels-256"


def bench(
    model_names: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="MODEL",
            help=f"Models, galleries, or devices' .json reports. The default is {_DEFAULT_MODEL}.",
        ),
    ] = None,
    data: Annotated[
        str | None,
        typer.Option(
            "--data", metavar="DATA", help="Time these rows, in their type, and not random ones."
        ),
    ] = None,
    photo: Annotated[
        Path | None,
        typer.Option("--photo", metavar="PHOTO", help="The frame for a pixel model or a gallery."),
    ] = None,
    n_keypoints: Annotated[
        int | None, keypoints_option("The most to find in the photo. The default is 2,000.")
    ] = None,
    target: Annotated[
        str | None,
        typer.Option(
            "--target", metavar="TARGET", help="Count instructions on this target, under QEMU."
        ),
    ] = None,
    plot: Annotated[Path | None, plot_option("a target's counts, or reports")] = None,
    as_json: Json = False,
) -> None:
    """Time encoding, extraction or recognition, beside a peer.

    It times each kernel of this CPU, counts instructions for a --target, or shows the reports
    that the harness printed on devices.
    """
    wants_extraction = photo is not None or n_keypoints is not None
    names = model_names or [_DEFAULT_PIXEL_MODEL if wants_extraction else _DEFAULT_MODEL]
    files = [name for name in names if name.lower().endswith(".json")]
    if not files and target is None:
        if plot:
            raise ValueError("--plot draws devices. Give it --target, or .json reports.")
        timed = _load(names)
        if galleries := {name: one for name, one in timed.items() if isinstance(one, Gallery)}:
            if len(galleries) < len(timed) or data is not None or n_keypoints is not None:
                raise ValueError("Time a gallery without models, --data or --keypoints.")
            _bench_galleries(galleries, photo, as_json)
        else:
            models = {name: one for name, one in timed.items() if isinstance(one, Model)}
            _bench_models(models, data, photo, n_keypoints, as_json)
        return
    if wants_extraction:
        raise ValueError("--photo and --keypoints are for this CPU alone. Leave them out.")
    if data is not None:
        raise ValueError(
            "--data is for this CPU alone: the harness has its own rows. Leave it out."
        )
    if files and (target is not None or files != names):
        raise ValueError("Reports are already measured. Give them without models or --target.")
    _bench_devices(names, target, plot, as_json)


def _load(names: list[str]) -> dict[str, Model | Gallery]:
    timed = {}
    for name in names:
        if not isinstance(saved := load_any(name), Model | Gallery):
            raise ValueError(f"{name} is an index, and a model or a gallery is needed here.")
        timed[name] = saved
    return timed


def _bench_devices(names: list[str], target: str | None, plot: Path | None, as_json: bool) -> None:
    from halfhash.cli._output.devices import print_reports
    from halfhash.evaluation import check_plot_output

    if plot:
        check_plot_output(plot, names)
    if target is None:
        reports = [r for name in names for r in halfhash.evaluation.read_device_reports(name)]
    else:
        reports = _count_instructions(names, target)
    if as_json:
        print_json([report.to_dict() for report in reports])
    else:
        print_reports(reports)
    if plot:
        halfhash.evaluation.plot_devices(reports, plot)
        if not as_json:
            print_written(plot, plural(len(reports), "report"))


def _count_instructions(names: list[str], target: str) -> list["DeviceReport"]:
    return [
        replace(halfhash.evaluation.count_instructions(model, target), device=f"{name} on {target}")
        for name, model in _load(names).items()
    ]


def _bench_galleries(galleries: dict[str, Gallery], photo: Path | None, as_json: bool) -> None:
    timings = {}
    for name, gallery in galleries.items():
        with error_context(f"time {name}"):
            timings[name] = halfhash.evaluation.recognition_time(gallery, photo)
    if as_json:
        print_json([{"gallery": name, **asdict(timing)} for name, timing in timings.items()])
        return
    for name, timing in timings.items():
        print_recognition(name, timing, photo is not None)


def _bench_models(
    models: dict[str, Model],
    data: str | None,
    photo: Path | None,
    n_keypoints: int | None,
    as_json: bool,
) -> None:
    if (photo or n_keypoints) and not any(model._front_end for model in models.values()):
        raise ValueError(
            f"--photo and --keypoints need a pixel model. Name one, such as {_DEFAULT_PIXEL_MODEL}."
        )
    rows = None if data is None else halfhash.data.read(data)
    count = n_keypoints or halfhash.evaluation.N_KEYPOINTS
    extractions = {
        name: halfhash.evaluation.extraction_time(model, photo, count)
        for name, model in models.items()
        if model._front_end
    }
    timings = {}
    with task("Timing", len(models)) as advance:
        for name, model in models.items():
            with error_context(f"time {name} on {data or 'random rows'}"):
                timings[name] = halfhash.evaluation.coding_time(model, rows)
            advance(1)
    if as_json:
        extra = {name: asdict(extraction) for name, extraction in extractions.items()}
        fields = {name: asdict(t) | {"extraction": extra.get(name)} for name, t in timings.items()}
        print_json_by_model(models, fields)
        return
    for name, extraction in extractions.items():
        print_extraction(name, extraction)
    for name, timing in timings.items():
        print_timing(name, timing)
    if len(models) > 1:
        summaries = {name: halfhash.evaluation.summary(model) for name, model in models.items()}
        print_comparison(summaries, timings)
    print_legend(timing)
