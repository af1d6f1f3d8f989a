"""Saving and loading a gallery, and what a failed save or a damaged file does."""

import pickle
import struct
import zlib

import numpy as np
import pytest

import halfhash
from halfhash import Gallery, Index
from tests.bindings.saved_files import (
    COPIES,
    assert_a_stopped_save_is_safe,
    posix_only,
    stops,
    through_a_file,
)
from tests.support.galleries import answer, gallery_of, names_in, picture, shown
from tests.support.models import pixel_model

SMALL = picture(0, 128, 96)


@pytest.fixture(scope="module")
def data():
    """A small file, of two pictures."""
    gallery = Gallery(n_keypoints=60)
    gallery.add("first", SMALL)
    gallery.add("é", picture(1, 96, 128))
    return gallery.to_bytes()


@pytest.mark.parametrize("way", COPIES)
@pytest.mark.parametrize("n_pictures", [0, 12])
def test_a_copy_answers_alike_and_changes_alone(tmp_path, way, n_pictures):
    gallery = gallery_of(range(n_pictures), model="pixels-256", n_keypoints=200)
    other = COPIES[way](gallery, tmp_path / "gallery.hhg")
    assert (other.names, other.n_keypoints) == (gallery.names, 200)
    assert other.model.fingerprint == halfhash.load("pixels-256").fingerprint
    assert other.to_bytes() == gallery.to_bytes()
    assert answer(other, shown(picture(3))) == answer(gallery, shown(picture(3)))
    other.add("new", picture(99))
    assert (len(gallery), len(other)) == (n_pictures, n_pictures + 1)


def test_a_pickle_names_no_private_module():
    gallery = gallery_of([0])
    (sighting,) = gallery.find(picture(0))
    assert b"bindings" not in pickle.dumps((gallery, sighting))
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(sighting)).corners, sighting.corners)


def test_a_file_holds_its_own_model(tmp_path):
    pixel_model(128).save(path := tmp_path / "own.hhm")
    data = gallery_of([0], model=path).to_bytes()
    path.unlink()
    assert names_in(Gallery.from_bytes(data), picture(0)) == ["0"]


@posix_only
def test_a_mapped_file_stays_whole_through_changes_and_a_save_over_it(tmp_path):
    reader = through_a_file(gallery_of(range(3)), path := tmp_path / "gallery.hhg")
    before, writer = path.read_bytes(), Gallery.load(path)
    writer.remove("1")
    writer.add("0", picture(9))
    assert path.read_bytes() == before
    writer.save(path)
    assert Gallery.load(path).names == ["2", "0"]
    path.unlink()
    reader.check()
    assert names_in(reader, picture(1)) == ["1"]


@posix_only
@stops
def test_a_save_that_stops_halfway_leaves_the_old_file_whole(tmp_path, handler):
    old, new = gallery_of([0]), gallery_of(range(8))
    assert_a_stopped_save_is_safe(old, new, tmp_path / "gallery.hhg", handler)


def test_a_file_cut_at_any_length_or_with_bytes_after_it_is_refused(data):
    for length in range(len(data)):
        with pytest.raises(ValueError, match="cut short"):
            Gallery.from_bytes(data[:length])
    with pytest.raises(ValueError, match="3 stray bytes"):
        Gallery.from_bytes(data + bytes(3))


def test_a_flipped_bit_is_found_anywhere(tmp_path, data):
    """If the file opens, its answers may be wrong, but must come. It must never be copied."""
    sound, n_opened = Gallery(n_keypoints=60), 0
    for bit in range(0, 8 * len(data), 37):
        damaged = bytearray(data)
        damaged[bit // 8] ^= 1 << bit % 8
        with pytest.raises(ValueError, match=r"\w+ \w+"):
            Gallery.from_bytes(damaged)
        (path := tmp_path / f"{bit}.hhg").write_bytes(damaged)
        try:
            gallery = Gallery.load(path)
        except ValueError:
            continue
        n_opened += 1
        assert len(gallery.find(SMALL)) <= len(gallery.names) == 2
        for call, *arguments in [
            [gallery.check],
            [gallery.add, "new", SMALL],
            [gallery.remove, "first"],
            [gallery.save, tmp_path / "again.hhg"],
            [sound.merge, gallery],
        ]:
            with pytest.raises(ValueError, match="checksum"):
                call(*arguments)
    assert n_opened > 100
    assert len(sound) == 0


def offsets(data):
    """Of the records, names, entries and index, by docs/reference/formats.md."""
    records, n_pictures, name_bytes, n_entries = struct.unpack_from("<4I", data, 8)
    entries = records + 20 * n_pictures + name_bytes
    end = entries + n_entries * max(1, -(-n_entries.bit_length() // 8))
    return records, records + 20 * n_pictures, entries, -(-end // 64) * 64


def test_the_file_is_as_its_specification_says(data):
    records, names, entries, index = offsets(data)
    assert struct.unpack_from("<4sI4x4I", data) == (b"\x89HHG", 1, 2, 9, 120, 60)
    assert struct.unpack_from("<I", data, 28)[0] == zlib.crc32(data[records:index])
    assert data[32:36] == b"MODL"
    assert data[40 : records - 4] == halfhash.load("pixels-128").to_bytes()
    fields = np.frombuffer(data[records:names], "<u4").reshape(2, 5)
    assert fields[:, :4].tolist() == [[60, 6, 128, 96], [120, 9, 96, 128]]
    assert data[names:entries] == "first\0é\0".encode()
    ids = Index.from_bytes(data[index:]).ids[list(data[entries : entries + 120])]
    assert (ids >> 29).tolist() == 60 * [0] + 60 * [1]
    places = (np.c_[ids & 1023, ids >> 10 & 1023][:60] + 0.5) / 1024 * (128, 96) - 0.5
    keypoints = halfhash.extract(SMALL, "pixels-128", 2000).points
    assert np.linalg.norm(places[:, None] - keypoints, axis=2).min(axis=1).max() < 0.2


FORGERIES = {
    "keypoints that end late": (0, 0, b"\x3d"),
    "an empty name with no end": (0, 4, bytes(4)),
    "no width": (0, 8, bytes(4)),
    "no height": (0, 12, bytes(4)),
    "a name that runs on": (1, 5, b"x"),
    "a row that is not there": (2, 0, b"\xff"),
    "another picture's row": (2, 0, b"\x70"),
    "one row twice": (2, 0, b"\x05\x05"),
}


@pytest.mark.parametrize("name", FORGERIES)
def test_contents_that_disagree_are_refused_in_spite_of_their_checksums(data, name):
    forged, starts, (array, at, value) = bytearray(data), offsets(data), FORGERIES[name]
    forged[starts[array] + at : starts[array] + at + len(value)] = value
    struct.pack_into("<I", forged, 28, zlib.crc32(forged[starts[0] : starts[3]]))
    struct.pack_into("<I", forged, starts[0] - 4, zlib.crc32(forged[: starts[0] - 4]))
    with pytest.raises(ValueError, match="corrupt"):
        Gallery.from_bytes(forged)


def test_another_kind_of_file_or_a_newer_one_is_refused_by_name(tmp_path, data):
    others = bytes(4096), pixel_model(8).to_bytes(), Index(n_bytes=16).to_bytes()
    contents = {
        **dict.fromkeys(others, "gallery"),
        data[:4] + b"\2" + data[5:]: "newer",
        b"": "cut short",
    }
    for number, (content, cause) in enumerate(contents.items()):
        (path := tmp_path / f"{number}.hhg").write_bytes(content)
        with pytest.raises(ValueError, match=rf"{number}\.hhg.*{cause}"):
            Gallery.load(path)
    with pytest.raises(FileNotFoundError, match="absent"):
        Gallery.load(tmp_path / "absent.hhg")
