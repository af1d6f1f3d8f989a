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
    units = {report.unit for report in reports}
    print_line("Every kernel gave the host's codes and matches. Single is one call a row.")
    print_line("Ratio is an int8 projection of the same size over the batch.")
    if units - {INSTRUCTIONS}:
        print_line("Times are medians, with the interquartile range in brackets.")
    if INSTRUCTIONS in units:
        print_line("Instructions are counted exactly under QEMU. They are not time.")


def _cells(kernel: KernelCosts) -> list[str]:
    ratio = f"{kernel.projection.median / kernel.batch.median:,.1f}x" if kernel.projection else "-"
    encoding = map(_format_cost, (kernel.batch, kernel.single, kernel.projection))
    return [kernel.name, *encoding, ratio, _format_cost(kernel.match)]


def _format_cost(cost: Cost | None) -> str:
    if cost is None:
        return "-"
    return f"{cost.median:,.1f}" + (f" ({cost.spread / cost.median:.0%})" if cost.spread else "")
