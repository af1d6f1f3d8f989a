"""Blobs written by hand from docs/reference/formats.md, without the project's own writer."""

import struct
import zlib


def section(tag, payload):
    return tag + struct.pack("<I", len(payload)) + payload + bytes(-len(payload) % 4)


def half(*pairs):
    indices = [index for pair in pairs for index in pair]
    return section(b"HALF", struct.pack(f"<HH{len(indices)}H", len(pairs), 0, *indices))


def blob(*sections, n_features=3, n_bits=2, version=1, size=None, fingerprint=0):
    body = b"".join(sections)
    size = 28 + len(body) if size is None else size
    data = b"\x89HHM" + struct.pack("<IIHHQ", version, size, n_features, n_bits, fingerprint) + body
    return data + struct.pack("<I", zlib.crc32(data))
