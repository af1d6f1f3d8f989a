"""`halfhash inspect`"""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import numpy as np
import typer

import halfhash
from halfhash.bindings import Gallery, Index, load_any
from halfhash.cli._arguments import Json, SavedName, error_context
from halfhash.cli._output.console import (
    as_hex,
    json_fields,
    one_line,
    plural,
    print_fields,
    print_json,
    print_line,
    print_table,
)
from halfhash.cli._output.galleries import gallery_json
from halfhash.cli._output.indexes import distance_name, index_json

if TYPE_CHECKING:
    from halfhash.evaluation import Kind, Summary

_CURVE_TITLES = {"jsd": "JSD", "bayes_error_bound": "Bayes error bound"}
_MIN_BALANCE = 0.1
_MAX_LISTED = 12
_MAX_PICTURES_LISTED = 20


def inspect(
    name: SavedName,
    data: Annotated[
        str | None,
        typer.Option(
            "--data", metavar="DATA", help="Count bit balance on these rows, not the training rows."
        ),
    ] = None,
    check: Annotated[
        bool,
        typer.Option("--check", help="Read every byte of an index or a gallery, to find damage."),
    ] = False,
    as_json: Json = False,
) -> None:
    """Show what a model, an index or a gallery holds."""
    saved = load_any(name)
    if check and isinstance(saved, Index | Gallery):
        with error_context(f"use {name}"):
            saved.check()
    if isinstance(saved, Gallery):
        _inspect_gallery(saved, name, data, check, as_json)
    elif isinstance(saved, Index):
        _inspect_index(saved, name, data, check, as_json)
    elif as_json:
        print_json(json_fields(_summary(saved, name, data)))
    else:
        _print_model(_summary(saved, name, data), data)


def _inspect_index(index: Index, name: str, data: str | None, check: bool, as_json: bool) -> None:
    if data is not None and index.model is None:
        raise ValueError(f"{name} holds ready codes, and no model to encode {data}. Omit --data.")
    summary = None if index.model is None else _summary(index.model, name, data)
    size = Path(name).stat().st_size
    if as_json:
        model = summary and json_fields(summary)
        print_json(index_json(index) | {"file_bytes": size, "checked": check, "model": model})
        return
    print_fields(
        {
            "Index": f"{plural(len(index), 'code')} of {plural(index.n_bytes, 'byte')}",
            "Distance": distance_name(index),
            **_file_fields(size, check),
            "Model": "as below" if summary else "none: it takes ready codes",
        }
    )
    if summary:
        print_line()
        _print_model(summary, data)


def _inspect_gallery(
    gallery: Gallery, name: str, data: str | None, check: bool, as_json: bool
) -> None:
    summary, size = _summary(gallery.model, name, data), Path(name).stat().st_size
    pictures = gallery._pictures
    if as_json:
        file = {"file_bytes": size, "checked": check, "model": json_fields(summary)}
        print_json(gallery_json(gallery) | file | {"pictures": [p._asdict() for p in pictures]})
        return
    content = f"{plural(len(gallery), 'picture')} of up to {gallery.n_keypoints:,} keypoints"
    print_fields({"Gallery": content, **_file_fields(size, check), "Model": "as below"})
    print_line()
    if pictures:
        rows = (
            [one_line(p.name), f"{p.width:,} x {p.height:,}", f"{p.n_keypoints:,}"]
            for p in pictures[:_MAX_PICTURES_LISTED]
        )
        print_table(["Picture", "Pixels", "Keypoints"], rows)
        n_more = len(pictures) - _MAX_PICTURES_LISTED
        print_line(f"and {n_more:,} more (--json gives all)\n" * (n_more > 0))
    _print_model(summary, data)


def _file_fields(size: int, check: bool) -> dict[str, str]:
    return {
        "File": plural(size, "byte"),
        "Full check": "passed" if check else "not made: pass --check",
    }


def _summary(model: halfhash.Model, name: str, data: str | None) -> "Summary":
    rows = None if data is None else halfhash.data.read(data)
    with error_context(f"encode {data}" if data else f"read {name}"):
        return halfhash.evaluation.summary(model, rows)


def _print_model(summary: "Summary", data: str | None) -> None:
    print_fields(_fields(summary) | _balance_fields(summary, data))
    per_bit = summary.training.get("per_bit", {})
    if curves := {title: per_bit[key] for key, title in _CURVE_TITLES.items() if key in per_bit}:
        print_line("\nOn the training rows (a bound above 1 says nothing):\n")
        _print_curves(curves, summary.n_bits)


def _fields(summary: "Summary") -> dict[str, object]:
    """A blob keeps no record of its training, so those fields may be absent."""
    training, bits = summary.training, plural(summary.n_bits, "bit")
    fields = {
        "Input": plural(summary.n_features, "feature"),
        "Front end": summary.front_end and f"{summary.front_end}: rows from halfhash extract",
        "Code": f"{bits} in {plural(summary.n_bytes, 'byte')}",
        "Kinds of bit": ", ".join(f"{kind.n_bits:,} {kind.name}" for kind in summary.kinds),
        **{f"{kind.name.title()} bits": _details(kind) for kind in summary.kinds},
        "Decoder": summary.has_decoder and "int8 weights, with which an index estimates distances",
        "Size as a blob": plural(summary.model_bytes, "byte"),
        "Fingerprint": as_hex(summary.fingerprint),
        "Kernel here": summary.kernel,
        "Method": training.get("method"),
        "From the method": summary.n_bits_from_method is not None
        and f"{summary.n_bits_from_method:,} of {bits}",
        "Parameters": " ".join(f"{k}={v}" for k, v in training.get("parameters", {}).items()),
        "Trained on": "n_rows" in training and plural(training["n_rows"], "row"),
        "Values seen": summary.value_range and "{:g} to {:g}".format(*summary.value_range),
    }
    return {name: value for name, value in fields.items() if value}


def _details(kind: "Kind") -> str:
    text = f"{kind.weight_type} weights" if kind.weight_type else ""
    if kind.n_factors:
        text += f", up to {plural(kind.n_factors, 'factor')} a bit"
    if kind.n_anchors:
        text += f", {plural(kind.n_anchors, 'anchor')}, gamma {kind.gamma:g}"
    return text


def _balance_fields(summary: "Summary", data: str | None) -> dict[str, object]:
    if (balance := summary.balance) is None:
        return {"Bit balance": "not recorded: pass --data"}
    low, median, high = np.quantile(balance, [0, 0.5, 1])
    unbalanced = [bit for bit, share in enumerate(balance) if min(share, 1 - share) < _MIN_BALANCE]
    return {
        "Bit balance": f"{low:.1%} to {high:.1%} ones, median {median:.1%}, "
        f"on {data or 'the training rows'}",
        f"Outside {_MIN_BALANCE:.0%}-{1 - _MIN_BALANCE:.0%}": _format_bits(unbalanced),
        "Stuck bits": _format_bits(summary.stuck_bits or ()),
    }


def _format_bits(bits: Sequence[int]) -> str:
    numbers = ", ".join(map(str, bits[:_MAX_LISTED])) + ", ..." * (len(bits) > _MAX_LISTED)
    return f"{plural(len(bits), 'bit')}: {numbers}" if bits else "none"


def _print_curves(curves: dict[str, list[Any]], n_bits: int) -> None:
    """Print each curve's value after 1, 2, 4, ... bits, and after the last."""
    lengths = sorted({n_bits, *(1 << power for power in range(n_bits.bit_length()))})
    print_table(
        ["Bits", *curves],
        ([str(n), *(_format_value(curve[n - 1]) for curve in curves.values())] for n in lengths),
        text_columns=0,
    )


def _format_value(value: float | None) -> str:
    return "-" if value is None else f"{value:.4f}"
