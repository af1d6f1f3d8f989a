"""The tables of `halfhash bench` for emulated targets and for reports from devices."""

from collections.abc import Sequence

from halfhash.cli._output.console import print_line, print_table, print_timing_heading
from halfhash.evaluation import INSTRUCTIONS, Cost, DeviceReport, KernelCosts


def print_reports(reports: Sequence[DeviceReport]) -> None:
    for report in reports:
        print_timing_heading(report.device, report, report.unit)
        print_table(
            ["Kernel", "Batch", "Single", "Projection", "Ratio", "Match, a pair"],
            map(_cells, report.kernels),
        )
        print_line()
        _print_frame(report)
    units = {report.unit for report in reports}
    print_line("Every kernel gave the host's codes and matches. Single is one call a row.")
    print_line("Ratio is an int8 projection of the same size over the batch.")
    if any(report.frame for report in reports):
        print_line("Every kernel also gave the host's keypoints.")
    if any(report.gallery for report in reports):
        print_line("Every kernel also gave the host's sightings, with corners within 0.1 pixel.")
        print_line("A part of the harness's frame was added to the gallery, as a picture to find.")
    if any(report._frame_job for report in reports):
        print_line("A stage's cost is the difference between runs that stop before and after it.")
    if units - {INSTRUCTIONS}:
        print_line("Times are medians, with the interquartile range in brackets.")
    if INSTRUCTIONS in units:
        print_line("Instructions are counted exactly under QEMU. They are not time.")


def _print_frame(report: DeviceReport) -> None:
    if not report._frame_job:
        return
    print_line(f"A {report._frame_job}, in thousands of {report.unit}")
    stages = [stage.capitalize() for stage in report.kernels[0].stages]
    print_table(["Kernel", *stages, "Frame"], map(_frame_cells, report.kernels))
    print_line()


def _frame_cells(kernel: KernelCosts) -> list[str]:
    whole = kernel.recognition or kernel.extraction
    assert whole is not None
    stages = (f"{cost / 1000:,.1f}" for cost in kernel.stages.values())
    return [kernel.name, *stages, _format_cost(Cost(whole.median / 1000, whole.spread / 1000))]


def _cells(kernel: KernelCosts) -> list[str]:
    ratio = f"{kernel.projection.median / kernel.batch.median:,.1f}x" if kernel.projection else "-"
    encoding = map(_format_cost, (kernel.batch, kernel.single, kernel.projection))
    return [kernel.name, *encoding, ratio, _format_cost(kernel.match)]


def _format_cost(cost: Cost | None) -> str:
    if cost is None:
        return "-"
    return f"{cost.median:,.1f}" + (f" ({cost.spread / cost.median:.0%})" if cost.spread else "")
