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
        _print_extraction(report)
    units = {report.unit for report in reports}
    print_line("Every kernel gave the host's codes and matches. Single is one call a row.")
    print_line("Ratio is an int8 projection of the same size over the batch.")
    if any(report.frame for report in reports):
        print_line("Every kernel also gave the host's keypoints. A stage's cost is the difference")
        print_line("between runs that stop before it and after it.")
    if units - {INSTRUCTIONS}:
        print_line("Times are medians, with the interquartile range in brackets.")
    if INSTRUCTIONS in units:
        print_line("Instructions are counted exactly under QEMU. They are not time.")


def _print_extraction(report: DeviceReport) -> None:
    if not (frame := report.frame):
        return
    print_line(
        f"A {frame.width} x {frame.height} frame to {frame.n_keypoints:,} keypoints and codes, "
        f"in thousands of {report.unit}"
    )
    stages = [stage.capitalize() for stage in report.kernels[0].stages]
    print_table(["Kernel", *stages, "Frame"], map(_extraction_cells, report.kernels))
    print_line()


def _extraction_cells(kernel: KernelCosts) -> list[str]:
    whole = kernel.extraction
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
