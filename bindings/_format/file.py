"""Convert between a Spec and the bytes of a .hhm file. The C reader validates the bytes."""

import json
import struct
import zlib
from collections.abc import Iterator
from typing import Any

import numpy as np

from halfhash.bindings._format.kinds import KINDS
from halfhash.bindings._format.limits import check_bits, check_features, check_model_size
from halfhash.bindings._format.spec import PIXELS, Spec

_MAGIC = b"\x89HHM"
_VERSION = 1
_HEADER = struct.Struct("<4sIIHHQ")
_SECTION = struct.Struct("<4sI")
_CHECKSUM = struct.Struct("<I")
_RANGE = struct.Struct("<ff")
_FRONT_END = struct.Struct("<I")


def serialise(spec: Spec) -> bytes:
    check_features(spec.n_features)
    check_bits(spec.n_bits)
    groups = sorted(spec.groups, key=lambda group: KINDS.index(type(group)))
    hashed = b"".join(_section(group.tag, group.pack()) for group in groups)
    if len(groups) > 1:
        hashed += _section(b"ORDR", spec.order.astype(np.uint8).tobytes())
    # Encoding rows needs no front end, so a reader may skip it. The fingerprint covers it.
    if spec.front_end is not None:
        number = 1 if spec.front_end == PIXELS else int(spec.front_end)
        hashed += _section(b"frnt", _FRONT_END.pack(number))
    # Likewise the decoder, which decides the codes that an index stores.
    if spec.decoder is not None:
        hashed += _section(b"dcdr", spec.decoder)

    skippable = b""
    if spec.value_range is not None:
        skippable += _section(b"rnge", _RANGE.pack(*spec.value_range))
    if spec.training:
        record = json.dumps(dict(spec.training), separators=(",", ":"), allow_nan=False)
        skippable += _section(b"info", record.encode())

    size = _HEADER.size + len(hashed) + len(skippable) + _CHECKSUM.size
    check_model_size(size)
    import hashlib  # It loads OpenSSL, which would slow `import halfhash`.

    digest = hashlib.sha256(struct.pack("<HH", spec.n_features, spec.n_bits) + hashed).digest()
    fingerprint = int.from_bytes(digest[:8], "little")
    header = _HEADER.pack(_MAGIC, _VERSION, size, spec.n_features, spec.n_bits, fingerprint)
    body = header + hashed + skippable
    return body + _CHECKSUM.pack(zlib.crc32(body))


def parse(blob: bytes) -> Spec:
    """The contents of a blob that the C reader has accepted."""
    _, _, _, n_features, n_bits, _ = _HEADER.unpack_from(blob)
    sections = dict(_sections(blob))
    groups = tuple(k.unpack(sections[k.tag], n_features) for k in KINDS if k.tag in sections)
    if b"ORDR" in sections:
        order = np.frombuffer(sections[b"ORDR"], np.uint8)
    else:
        order = np.full(n_bits, KINDS.index(type(groups[0])), np.uint8)
    record = _training_record(sections.get(b"info"), n_bits)
    decoder = sections.get(b"dcdr")
    return Spec(n_features, groups, order, _range(sections), record, front_end(blob), decoder)


def front_end(blob: bytes) -> str | None:
    """The front end's name, or its number if this release does not know it."""
    payload = dict(_sections(blob)).get(b"frnt", b"")
    if len(payload) != _FRONT_END.size:
        return None
    (number,), n_features = _FRONT_END.unpack(payload), _HEADER.unpack_from(blob)[3]
    return PIXELS if (number, n_features) == (1, 128) else str(number)


def range_if_scale_dependent(blob: bytes) -> tuple[float, float] | None:
    """The range of the training values, unless every bit is a comparison, which ignores scale."""
    sections = dict(_sections(blob))
    return _range(sections) if any(kind.tag in sections for kind in KINDS[1:]) else None


def _range(sections: dict[bytes, bytes]) -> tuple[float, float] | None:
    span = sections.get(b"rnge", b"")
    return _RANGE.unpack(span) if len(span) == _RANGE.size else None


def stated_size(blob: bytes) -> int:
    return int(_HEADER.unpack_from(blob)[2])


def _section(tag: bytes, payload: bytes) -> bytes:
    check_model_size(len(payload))
    return _SECTION.pack(tag, len(payload)) + payload + bytes(-len(payload) % 4)


def _sections(blob: bytes) -> Iterator[tuple[bytes, bytes]]:
    at = _HEADER.size
    while at < len(blob) - _CHECKSUM.size:
        tag, length = _SECTION.unpack_from(blob, at)
        at += _SECTION.size
        yield tag, blob[at : at + length]
        at += length + -length % 4


def _training_record(payload: bytes | None, n_bits: int) -> dict[str, Any]:
    """The training record. The section is skippable, so a malformed one is ignored."""
    try:
        record: dict[str, Any] = json.loads(payload or b"{}")
        lists = record.get("per_bit", {}).values()
        return record if all(isinstance(v, list) and len(v) == n_bits for v in lists) else {}
    except (ValueError, AttributeError, RecursionError):
        return {}
