"""What the commands say of an index."""

from typing import Any

from halfhash import Index
from halfhash.cli._output.console import as_hex


def distance_name(index: Index) -> str:
    """What a search by rows gives. The metric counts only if the model has a decoder."""
    return index.metric if index.model is not None and index.model._has_decoder else "hamming"


def index_json(index: Index) -> dict[str, Any]:
    return {
        "n_rows": len(index),
        "n_bytes": index.n_bytes,
        "distance": distance_name(index),
        "fingerprint": None if index.model is None else as_hex(index.model.fingerprint),
    }
