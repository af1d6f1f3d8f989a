"""`halfhash demo`"""

from pathlib import Path
from typing import Annotated

import typer

from halfhash.cli._arguments import Json
from halfhash.cli._output.console import (
    as_hex,
    json_fields,
    plural,
    print_fields,
    print_json,
    print_line,
    print_table,
)
from halfhash.cli._output.timings import print_legend, print_timing

_USES = {
    "model": "the model, for halfhash.load and the other commands",
    "header": "C that stands alone: include it and call sift_encode_u8(x, code)",
    "blob": "the blob, for the C runtime",
    "photo_a": "the photo, by Aitzol Berasategi (CC BY 4.0)",
    "photo_b": "the second view",
    "matches": "their matches, as `halfhash match pixels-256 A B --plot` draws them",
    "gallery": "a gallery of that photo, as `halfhash gallery` makes one",
    "frame": "a rendered frame that shows it",
    "found": "its outline, as `halfhash find GALLERY FRAME --plot` draws it",
}


def demo(
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="DIR", help="The folder to write into.")
    ] = Path("halfhash-demo"),
    as_json: Json = False,
) -> None:
    """Match two photos, train a model, and find a picture in a frame."""
    from halfhash.cli._demo import run_demo

    result = run_demo(output)
    if as_json:
        print_json(json_fields(result))
        return
    pair = result.photo_pair
    print_line(
        f"{pair.model} found and coded {pair.n_keypoints[0]:,} keypoints in a photo of "
        f"{pair.width} x {pair.height}, in {pair.extraction_ms:.1f} ms.\n"
        "A second view was rendered from that photo: closer, turned, tilted and darker.\n"
        f"Of their {pair.n_matches:,} matches, {pair.n_correct:,} are correct to 3 pixels. "
        f"See {result.files['matches']}.\n"
    )
    print_line(
        f"Trained {result.n_bits} bits on {result.n_training_rows:,} SIFT descriptors from "
        f"{plural(result.n_training_photos, 'photo')}, in {result.training_seconds:.1f} s."
    )
    print_line(
        f"\nIn {plural(result.n_held_out_photos, 'photo')} kept out of training, "
        f"{result.n_queries:,} keypoints each look for their other views "
        f"among {result.n_database:,}:\n"
    )
    print_table(
        ["Descriptor", "Bytes", "Mean average precision"],
        ([s.name, str(s.n_bytes), f"{s.mean_average_precision:.3f}"] for s in result.scores),
    )
    print_line()
    print_timing("Coding time", result.timing)
    print_legend(result.timing)
    print_line(f"\nWrote these. The trained model's fingerprint is {as_hex(result.fingerprint)}.")
    print_fields({f"  {path}": _USES[form] for form, path in result.files.items()})
    seen = result.recognition
    print_line(
        f"\nLast, the photo went into a gallery of {plural(seen.gallery_bytes, 'byte')}. "
        f"A frame of {seen.width} x {seen.height} was rendered,\n"
        "not photographed: it shows the photo tilted, blurred and partly covered.\n"
        f"The gallery found {seen.name!r} in {seen.find_ms:.1f} ms, with {seen.inliers:,} inliers. "
        f"Its worst corner is {seen.corner_error:.1f} pixels off.\n"
        f"See {result.files['found']}."
    )
