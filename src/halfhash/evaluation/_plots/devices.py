"""Draw the harness's reports: each kernel's cost for a row, beside the projection's."""

from collections.abc import Sequence
from typing import Any

from halfhash._files import StrPath
from halfhash.evaluation._devices.report import INSTRUCTIONS, DeviceReport
from halfhash.evaluation._plots.figures import check_plot_output, new_figure, save_figure

_BAR_HEIGHT = 0.38
# For each job: its label, its colour, and its bar's place in a kernel's row.
_BARS = {"batch": ("Model", "#1f6fb4", -0.5), "projection": ("int8 projection", "#b0b0b0", 0.5)}


def plot_devices(reports: Sequence[DeviceReport], path: StrPath) -> None:
    """Write a bar chart to `path`, with one panel for each unit, since units are not comparable."""
    check_plot_output(path)
    if not reports:
        raise ValueError("There are no reports to draw. Get some from read_device_reports.")
    by_unit = {r.unit: [other for other in reports if other.unit == r.unit] for r in reports}
    heights = [sum(len(r.kernels) for r in group) + 0.5 for group in by_unit.values()]
    figure = new_figure(8, 0.4 + 0.6 * len(heights) + 0.5 * sum(heights))
    panels = figure.subplots(len(heights), squeeze=False, height_ratios=heights)[:, 0]
    for axes, (unit, group) in zip(panels, by_unit.items(), strict=True):
        _draw_panel(axes, unit, group)
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside upper right", ncols=2)
    save_figure(figure, path)


def _draw_panel(axes: Any, unit: str, reports: Sequence[DeviceReport]) -> None:
    rows = [(report, kernel) for report in reports for kernel in report.kernels]
    for job, (label, colour, shift) in _BARS.items():
        costs = {i: cost for i, (_, kernel) in enumerate(rows) if (cost := getattr(kernel, job))}
        if costs:
            places = [i + shift * _BAR_HEIGHT for i in costs]
            medians = [cost.median for cost in costs.values()]
            bars = axes.barh(places, medians, _BAR_HEIGHT, color=colour, label=label, log=True)
            axes.bar_label(bars, [f"{m:,.{0 if m >= 100 else 1}f}" for m in medians], padding=3)
    names = [f"{r.device}, {k.name}\n{r.n_features} features to {r.n_bits} bits" for r, k in rows]
    axes.set_yticks(range(len(rows)), names, parse_math=False, fontsize="small")
    axes.invert_yaxis()
    low, high = axes.get_xlim()
    axes.set_xlim(min(1, low), 4 * high)  # room for the bar labels
    caution = " (emulated; not time)" if unit == INSTRUCTIONS else ""
    axes.set_xlabel(f"{unit} a row in a batch{caution}, on a log scale", parse_math=False)
    axes.spines[["top", "right"]].set_visible(False)
