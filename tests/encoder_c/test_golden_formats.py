"""The golden files, read by docs/reference/formats.md without the runtime."""

import struct
import zlib

import numpy as np
import pytest

import halfhash
from halfhash import Gallery, Index
from tests.encoder_c.blobs import section
from tests.encoder_c.test_golden import GOLDEN
from tests.encoder_c.test_golden_gallery import FILE, FRAME, assert_finds_the_truth
from tests.encoder_c.test_golden_index import ANSWERS, NAMES
from tests.golden.record_gallery import SIZES
from tests.support import oracle, pixel_oracle


def read_head(file, magic, header_bytes):
    """The head's size, and its model's file or None."""
    found, version, size = struct.unpack_from("<4sII", file)
    assert (found, version) == (magic, 1)
    assert file[size - 4 : size] == struct.pack("<I", zlib.crc32(file[: size - 4]))
    sections = file[header_bytes : size - 4]
    assert not sections or sections == section(b"MODL", sections[8:])
    return size, sections[8:] or None


def cut(data, *sizes):
    ends = np.cumsum(sizes)
    assert ends[-1] == len(data)
    return [data[end - size : end] for size, end in zip(sizes, ends, strict=True)]


def numbers(data, width):
    return [int.from_bytes(data[at : at + width], "little") for at in range(0, len(data), width)]


def read_index(file):
    """Its model's file, its metric, and each row's id and code."""
    head, model = read_head(file, b"\x89HHI", 56)
    n_bytes, metric, id_bytes, n_rows, n_cells, n_groups, _, least, next_id, norm_bytes, crc = (
        struct.unpack_from("<HBB4IqQII", file, 12)
    )
    assert crc == zlib.crc32(file[head:])
    assert norm_bytes == 3 * (b"dcdr" in (model or b""))
    centres, starts = (n_cells + n_groups) * n_bytes, (4 * n_cells + 4, 4 * n_groups + 4)
    sizes = -head % 64, n_rows * n_bytes, centres, *starts, n_rows * norm_bytes, n_rows * id_bytes
    padding, codes, _, cell_starts, group_starts, _, ids = cut(file[head:], *sizes)
    assert not any(padding)
    for data, last in (cell_starts, n_rows), (group_starts, n_cells):
        values = numbers(data, 4)
        assert (values[0], values[-1], values) == (0, last, sorted(values))
    ids = [least + excess for excess in numbers(ids, id_bytes)]
    assert least == min(ids) <= max(ids) < next_id
    return model, metric, ids, np.frombuffer(codes, np.uint8).reshape(n_rows, n_bytes)


def read_gallery(file):
    """Its model's file, and for each name the picture's three sides and its code at each place."""
    head, model = read_head(file, b"\x89HHG", 32)
    n_pictures, name_bytes, n_entries, most, crc = struct.unpack_from("<5I", file, 12)
    entry_bytes = max(1, -(-n_entries.bit_length() // 8))
    sizes = 20 * n_pictures, name_bytes, n_entries * entry_bytes
    padding = -(head + sum(sizes)) % 64
    end = head + sum(sizes) + padding
    assert crc == zlib.crc32(file[head:end])
    records, names, entries, _ = cut(file[head:end], *sizes, padding)
    own_model, _, ids, codes = read_index(file[end:])
    rows, pictures, row_start, name_start = numbers(entries, entry_bytes), {}, 0, 0
    assert own_model is None
    assert sorted(rows) == list(range(len(ids)))
    for number, (row_end, name_end, *sides) in enumerate(struct.iter_unpack("<5I", records)):
        own, name = rows[row_start:row_end], names[name_start:name_end]
        assert len(own) <= most
        assert name[-1] == 0
        places = {ids[row] - (number << 29): codes[row].tobytes() for row in own}
        pictures[name[:-1].decode()] = sides, places
        row_start, name_start = row_end, name_end
    return model, pictures


@pytest.mark.parametrize("name", NAMES)
def test_a_golden_index_and_what_is_saved_from_it_are_as_specified(name):
    file = (GOLDEN / f"{name}.hhi").read_bytes()
    model, metric, ids, codes = read_index(file)
    assert (model is None, metric) == (name == "codes", name == "cosine")
    assert sorted(ids) == sorted(ANSWERS[name]["ids"])
    if "codes" in ANSWERS[name]:
        distances = np.unpackbits(ANSWERS[name]["codes"][:, None] ^ codes, axis=2).sum(axis=2)
        np.testing.assert_array_equal(np.sort(distances)[:, :5], ANSWERS[name]["distances"])

    index = Index.from_bytes(file)
    index.remove(ids[:1])
    *head, saved_ids, saved_codes = read_index(index.to_bytes())
    assert head == [model, metric]
    saved = dict(zip(saved_ids, saved_codes.tolist(), strict=True))
    assert saved == dict(zip(ids[1:], codes[1:].tolist(), strict=True))


def test_the_golden_gallery_and_what_is_saved_from_it_are_as_specified():
    blob, pictures = read_gallery(FILE)
    model = halfhash.load("pixels-128")
    assert halfhash.Model.from_bytes(blob).fingerprint == model.fingerprint
    expected = [(name, [*size, 2 * max(size) // 3]) for name, size in SIZES.items()]
    assert [(name, sides) for name, (sides, _) in pictures.items()] == expected

    gallery, image = Gallery.from_bytes(FILE), FRAME[40:180, 20:220]
    gallery.remove("wide")
    gallery.add("new", image)
    _, saved = read_gallery(gallery.to_bytes())
    _, stored = saved.pop("new")
    assert saved == {name: pictures[name] for name in SIZES if name != "wide"}

    # Which keypoints a picture keeps is free to change, but not how each is stored.
    keypoints, rows = pixel_oracle.extract(image, image.size)
    x, y, size, angle, _ = keypoints.T
    level = np.rint(np.log(size / 16.5) / np.log(1.5))
    fields = np.c_[(x + 0.5) * 1024 // 200, (y + 0.5) * 1024 // 140, angle * 64 // 360, level]
    places = (fields.astype(int) << [0, 10, 20, 26]).sum(axis=1)
    codes = map(bytes, oracle.encode(model._spec, rows))
    assert len(stored) > 100
    assert set(stored.items()) <= set(zip(places, codes, strict=True))


def with_section(file, tag):
    """The section has 64 bytes, so the body needs no other padding."""
    (size,) = struct.unpack_from("<I", file, 8)
    head = file[:8] + struct.pack("<I", size + 64) + file[12 : size - 4] + section(tag, bytes(56))
    return head + struct.pack("<I", zlib.crc32(head)) + file[size:]


def test_a_later_release_can_add_sections_of_both_kinds():
    index = (GOLDEN / "model.hhi").read_bytes()
    assert sorted(Index.from_bytes(with_section(index, b"next")).ids) == sorted(
        read_index(index)[2]
    )
    assert_finds_the_truth(Gallery.from_bytes(with_section(FILE, b"next")))
    for kind, file in (Index, index), (Gallery, FILE):
        with pytest.raises(ValueError, match="unsupported"):
            kind.from_bytes(with_section(file, b"NEXT"))
