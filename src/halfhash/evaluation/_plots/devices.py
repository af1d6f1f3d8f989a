"""Draw the harness's reports: each kernel's cost for a row, and for each stage of a frame."""

from collections.abc import Sequence
from typing import Any

from halfhash._files import StrPath
from halfhash.evaluation._devices.report import INSTRUCTIONS, DeviceReport
from halfhash.evaluation._plots.figures import check_plot_output, drawable, new_figure, save_figure

_BAR_HEIGHT = 0.38
# For each job: its label, its colour, and its bar's place in a kernel's row.
_BARS = {"batch": ("Model", "#1f6fb4", -0.5), "projection": ("int8 projection", "#b0b0b0", 0.5)}
_FIND_COLOURS = "#3f007d", "#6a51a3", "#9e9ac8", "#dadaeb"
_STAGE_COLOURS = "#009e73", "#e69f00", "#000000", "#cc79a7", "#56b4e9"


def plot_devices(reports: Sequence[DeviceReport], path: StrPath) -> None:
    """Write a bar chart to `path`, with one panel for each unit, since units are not comparable."""
    check_plot_output(path)
    if not reports:
        raise ValueError("There are no reports to draw. Get some from read_device_reports.")
    groups = [(_draw_rows, group) for group in _by_unit(reports)]
    for with_frames in ([r for r in reports if r.frame], [r for r in reports if r.gallery]):
        groups += [(_draw_frames, group) for group in _by_unit(with_frames)]
    heights = [sum(len(r.kernels) for r in group) + 0.5 for _, group in groups]
    figure = new_figure(8, 0.4 + 0.6 * len(heights) + 0.5 * sum(heights))
    panels = figure.subplots(len(heights), squeeze=False, height_ratios=heights)[:, 0]
    legend = {}
    for axes, (draw, group) in zip(panels, groups, strict=True):
        draw(axes, group)
        axes.invert_yaxis()
        axes.spines[["top", "right"]].set_visible(False)
        legend.update({bars.get_label(): bars for bars in axes.containers})
    style = {"ncols": min(len(legend), 8), "fontsize": "small", "columnspacing": 1}
    figure.legend(legend.values(), legend, loc="outside upper right", **style)
    save_figure(figure, path)


def _by_unit(reports: Sequence[DeviceReport]) -> list[list[DeviceReport]]:
    units = dict.fromkeys(report.unit for report in reports)
    return [[report for report in reports if report.unit == unit] for unit in units]


def _draw_rows(axes: Any, reports: Sequence[DeviceReport]) -> None:
    rows = [(report, kernel) for report in reports for kernel in report.kernels]
    for job, (label, colour, shift) in _BARS.items():
        costs = {i: cost for i, (_, kernel) in enumerate(rows) if (cost := getattr(kernel, job))}
        if costs:
            places = [i + shift * _BAR_HEIGHT for i in costs]
            medians = [cost.median for cost in costs.values()]
            bars = axes.barh(places, medians, _BAR_HEIGHT, color=colour, label=label, log=True)
            axes.bar_label(bars, [f"{m:,.{0 if m >= 100 else 1}f}" for m in medians], padding=3)
    names = [f"{r.device}, {k.name}\n{r.n_features} features to {r.n_bits} bits" for r, k in rows]
    axes.set_yticks(
        range(len(rows)), list(map(drawable, names)), parse_math=False, fontsize="small"
    )
    low, high = axes.get_xlim()
    axes.set_xlim(min(1, low), 4 * high)  # room for the bar labels
    label = _label(reports[0].unit, "a row in a batch")
    axes.set_xlabel(f"{label}, on a log scale", parse_math=False)


def _draw_frames(axes: Any, reports: Sequence[DeviceReport]) -> None:
    rows = [(report, kernel) for report in reports for kernel in report.kernels]
    colours = _FIND_COLOURS if reports[0].gallery else _STAGE_COLOURS
    ends = [0.0] * len(rows)
    for stage, colour in zip(reports[0].kernels[0].stages, colours, strict=True):
        costs = [kernel.stages[stage] / 1e6 for *_, kernel in rows]
        style = {"color": colour, "label": stage.capitalize()}
        bars = axes.barh(range(len(rows)), costs, 2 * _BAR_HEIGHT, ends, **style)
        ends = [end + cost for end, cost in zip(ends, costs, strict=True)]
    axes.bar_label(bars, [f"{end:,.2f}" for end in ends], padding=3)
    names = [f"{r.device}, {kernel.name}\n{r._frame_job}" for r, kernel in rows]
    axes.set_yticks(
        range(len(rows)), list(map(drawable, names)), parse_math=False, fontsize="small"
    )
    axes.set_xlim(0, 1.15 * max(ends))
    axes.set_xlabel(f"millions of {_label(reports[0].unit, 'a frame')}", parse_math=False)


def _label(unit: str, item: str) -> str:
    return f"{unit} {item}" + (" (emulated; not time)" if unit == INSTRUCTIONS else "")
