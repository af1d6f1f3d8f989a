"""The tables of time on this CPU, for `halfhash bench` and `halfhash demo`."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from halfhash.cli._output.console import plural, print_line, print_table, print_timing_heading

if TYPE_CHECKING:
    from halfhash.evaluation import (
        CodingTime,
        ExtractionTime,
        FrameTime,
        RecognitionTime,
        RowTime,
        Summary,
    )


def print_timing(title: str, timing: "CodingTime") -> None:
    print_timing_heading(title, timing, "ns")
    print_table(
        ["Encoder", "Batch", "Speed-up", "Single, C", "Single, Python"],
        (
            [
                encoder.name,
                _nanoseconds(encoder.batch),
                f"{timing.projection.batch.median_ns / encoder.batch.median_ns:,.1f}x",
                _nanoseconds(encoder.single_c),
                _nanoseconds(encoder.single_python),
            ]
            for encoder in (timing.projection, *timing.kernels)
        ),
    )
    print_line()


def _print_stages(timing: "FrameTime") -> None:
    stages = list(timing.kernels[0].stages_ms)

    def whole(milliseconds: float) -> list[str]:
        speed_ups = (f"{peer.total_ms / milliseconds:,.2f}x" for peer in timing.peers)
        return [f"{milliseconds:,.2f}", *speed_ups]

    calls = timing.python, *timing.peers
    print_table(
        ["", *map(str.title, stages), "Total", *(f"vs {peer.name}" for peer in timing.peers)],
        [
            *(
                [k.name, *(f"{ms:,.2f}" for ms in k.stages_ms.values()), *whole(k.total_ms)]
                for k in timing.kernels
            ),
            *([call.name, *[""] * len(stages), *whole(call.total_ms)] for call in calls),
        ],
    )


def print_recognition(title: str, timing: "RecognitionTime", has_own_photo: bool) -> None:
    size, among = f"{timing.width:,} x {timing.height:,}", plural(timing.n_pictures, "picture")
    print_line(f"{title}: a grey {size} frame to its sightings among {among}, in ms\n")
    _print_stages(timing)
    print_line(f"\nThe frame gave {plural(timing.python.n_found, 'sighting')}.")
    if not has_own_photo:
        print_line("It is a bundled photo, and a part of it was added to a copy of the gallery.")
    print_line(f"Best times on one thread of {timing.cpu}, called from Python.")
    for peer in timing.peers:
        print_line(
            f"{peer.name}, of OpenCV {timing.opencv}, only extracts {peer.n_found:,} keypoints."
        )
    if not timing.opencv:
        print_line("To see ORB beside these, install the 'vision' extra.")
    print_line()


def print_extraction(title: str, timing: "ExtractionTime") -> None:
    size = f"{timing.width:,} x {timing.height:,}"
    print_line(f"{title}: a grey {size} photo to keypoints and codes, in ms\n")
    _print_stages(timing)
    calls = timing.python, *timing.peers
    found = ", ".join(f"{call.name} {call.n_found:,}" for call in calls)
    print_line(f"\nKeypoints found, of {timing.n_keypoints:,} asked for: {found}.")
    print_line("Best times on one thread. Rows with stages are C calls, and others Python calls.")
    print_line(
        f"ORB and SIFT are those of OpenCV {timing.opencv}.\n"
        if timing.opencv
        else "To see ORB and SIFT beside these, install the 'vision' extra.\n"
    )


def print_comparison(models: Mapping[str, "Summary"], timings: Mapping[str, "CodingTime"]) -> None:
    """The JSD paper's Table 3: each model on the kernel that it encodes with here."""
    own = [k for name, m in models.items() for k in timings[name].kernels if k.name == m.kernel]
    singles = _with_ratio_to_fastest([kernel.single_c for kernel in own if kernel.single_c])
    batches = _with_ratio_to_fastest([kernel.batch for kernel in own])
    kernels = ", ".join(sorted({kernel.name for kernel in own}))
    print_line(f"Coding time on {kernels}, in ns a row, and its ratio to the fastest\n")
    print_table(
        ["Model", "Method", "Kinds", "Bits", "Bytes", "Single, C", "Ratio", "Batch", "Ratio"],
        (
            [
                name,
                str(model.training.get("method", "-")),
                "+".join(kind.name for kind in model.kinds),
                f"{model.n_bits:,}",
                f"{model.model_bytes:,}",
                *single,
                *batch,
            ]
            for (name, model), single, batch in zip(models.items(), singles, batches, strict=True)
        ),
        text_columns=3,
    )
    print_line()


def print_legend(timing: "CodingTime") -> None:
    print_line(f"Medians on one thread of {timing.cpu}. Single is one call a row.")
    print_line(
        f"The projection is a NumPy product of the same size and packbits. BLAS: {timing.blas}."
    )
    if timing.blas in ("accelerate", "unknown"):
        print_line(
            "That BLAS cannot be held to one thread, so the speed-ups may be wrong.\n"
            "For fair ones, run this again with VECLIB_MAXIMUM_THREADS=1 and OMP_NUM_THREADS=1."
        )
    if kernel := timing.faster_blas_kernel:
        print_line(
            "That BLAS kernel is below what this CPU can run, so the speed-ups are overstated.\n"
            f"For fair ones, run this again with OPENBLAS_CORETYPE={kernel}."
        )


def _with_ratio_to_fastest(times: list["RowTime"]) -> list[tuple[str, str]]:
    fastest = min(time.median_ns for time in times)
    return [(_nanoseconds(time), f"{time.median_ns / fastest:,.1f}x") for time in times]


def _nanoseconds(time: "RowTime | None") -> str:
    return "-" if time is None else f"{time.median_ns:,.1f}"
