"""The tables of `halfhash bench` for emulated targets and for reports from devices."""

from collections.abc import Sequence

from halfhash.cli._output.console import say, say_rows_heading, say_table
from halfhash.evaluation import INSTRUCTIONS, Cost, DeviceReport, KernelCosts


def say_reports(reports: Sequence[DeviceReport]) -> None:
    for report in reports:
        say_rows_heading(report.device, report, report.unit)
        say_table(
            ["Kernel", "Batch", "Single", "Projection", "Ratio", "Match, a pair"],
            map(_cells, report.kernels),
        )
        say()
    units = {report.unit for report in reports}
    say("Every kernel gave the host's codes and matches. Single is one call a row.")
    say("Ratio is an int8 projection of the same size over the batch.")
    if units - {INSTRUCTIONS}:
        say("Times are medians, with the interquartile range in brackets.")
    if INSTRUCTIONS in units:
        say("Instructions are counted exactly under QEMU. They are not time.")


def _cells(kernel: KernelCosts) -> list[str]:
    ratio = f"{kernel.projection.median / kernel.batch.median:,.1f}x" if kernel.projection else "-"
    encoding = map(_figure, (kernel.batch, kernel.single, kernel.projection))
    return [kernel.name, *encoding, ratio, _figure(kernel.match)]


def _figure(cost: Cost | None) -> str:
    if cost is None:
        return "-"
    return f"{cost.median:,.1f}" + (f" ({cost.spread / cost.median:.0%})" if cost.spread else "")
