"""The files of hloc, big-ann-benchmarks and the classic detectors, and awkward sound ones."""

import gzip
import struct

import cv2
import h5py
import numpy as np
import pytest
from PIL import Image
from scipy.io import savemat
from scipy.sparse import csc_matrix
from skimage.data import camera

import halfhash
from halfhash.data import open_rows, read
from halfhash.data._formats import hdf5, opencv
from tests.data.files import ROWS, lowe, mark_as_matlab, refusal, same

BYTES = np.uint8(ROWS)


def write_hloc(path, images, transposed=True):
    with h5py.File(path, "w") as file:
        for name, rows in images.items():
            file[f"{name}/descriptors"] = rows.T if transposed else rows
            file[f"{name}/keypoints"] = np.zeros((len(rows), 2))
            file[f"{name}/image_size"] = [640, 480]
    return path


def test_hlocs_descriptors_are_rows_by_image_or_all_together(tmp_path):
    rows = np.float16(ROWS[:, :8])
    images = {"db/a.jpg": rows[:8], "db/blank.jpg": rows[:0], "q/c.jpg": rows[8:]}
    path = write_hloc(tmp_path / "a.h5", images)
    for name, expected in images.items():
        same(read(path, name), expected)
        same(read(path, f"{name}/descriptors"), expected)
    assert read(path, "q/c.jpg/keypoints").shape == (35, 2)
    same(read(path), rows)
    with open_rows(path) as lazy:
        for start in range(0, 50, 4):
            same(lazy[start : start + 7], rows[start : start + 7])


def test_descriptors_that_are_rows_already_stay_so(tmp_path):
    path = write_hloc(tmp_path / "a.h5", {"a": ROWS[:8, :8], "b": ROWS[:, :8]}, transposed=False)
    same(read(path, "a/descriptors"), ROWS[:8, :8])


def test_images_of_two_extractors_are_not_joined(tmp_path):
    path = write_hloc(tmp_path / "a.h5", {"a": ROWS, "b": ROWS[:, :8]})
    assert "of 8 and of 128 features" in refusal(path)


@pytest.mark.parametrize("name", ["a.h5", "a.mat"])
def test_tall_compressed_chunks_are_read_once(tmp_path, monkeypatch, name):
    path, order = tmp_path / name, -1 if name == "a.mat" else 1
    with h5py.File(path, "w", userblock_size=512) as file:
        stored = ROWS.T if order < 0 else ROWS
        file.create_dataset("X", data=stored, chunks=(20, 1)[::order], compression="gzip")
    if order < 0:
        mark_as_matlab(path)
    reads, get = [], h5py.Dataset.__getitem__
    monkeypatch.setattr(h5py.Dataset, "__getitem__", lambda *a: reads.append(a) or get(*a))
    monkeypatch.setattr(hdf5, "_CHUNK_CACHE_BYTES", 1000)
    with open_rows(path) as rows:
        same(np.vstack([rows[start : start + 3] for start in range(0, 43, 3)]), ROWS)
    assert len(reads) == 3
    same(read(path), ROWS)


@pytest.mark.parametrize(("suffix", "code"), [(".fbin", "f"), (".u8bin", "B"), (".i8bin", "b")])
def test_big_ann_files_are_mapped(tmp_path, suffix, code):
    rows = ROWS - 128 * (code != "B")
    content = struct.pack(f"<2I{rows.size}{code}", *rows.shape, *rows.flat)
    (tmp_path / f"a{suffix}").write_bytes(content)
    found = read(tmp_path / f"a{suffix}")
    same(found, rows.astype(code))
    assert not found.flags.writeable
    for wrong in (content[:-128], content + b"0"):
        assert "43 x 128 values" in refusal(tmp_path / f"b{suffix}", wrong)
    assert "cut short" in refusal(tmp_path / f"b{suffix}", content[:5])


def keypoints(header, geometry, rows=ROWS):
    return (header + "".join(f"{geometry} {' '.join(map(str, r))} \n" for r in rows)).encode()


KEYPOINT_FILES = {
    "lowe.key": lowe(ROWS),
    "spread.key": keypoints("43\n128\n", "1.5 2 3 0.1"),
    "a.hesaff.sift": keypoints("128\n43\n", "1.5 2 0.01 0 0.02"),
    "oxford.txt": keypoints("128\n43\n", "1.5 2 0.01 0 0.02"),
    "colmap.jpg.txt": keypoints("43 128\n", "1.5 2 3 0.1"),
    "vlfeat.sift": keypoints("", "15 2 3 0.1"),
}


@pytest.mark.parametrize("name", KEYPOINT_FILES)
def test_keypoint_text_gives_its_descriptors(tmp_path, name):
    (tmp_path / name).write_bytes(KEYPOINT_FILES[name])
    same(read(tmp_path / name), BYTES)
    (tmp_path / f"{name}.gz").write_bytes(gzip.compress(KEYPOINT_FILES[name]))
    same(read(tmp_path / f"{name}.gz"), BYTES)
    assert "cut short" in refusal(tmp_path / name, KEYPOINT_FILES[name][:-50])


@pytest.mark.parametrize("text", ["3 2\n1 7\n9 4\n", "2\n1\n7\n"])
def test_a_narrow_table_is_not_taken_for_keypoints(tmp_path, text):
    (tmp_path / "a.txt").write_text(text)
    assert read(tmp_path / "a.txt").ravel().tolist() == list(map(int, text.split()))


def test_oxford_regions_may_be_none_or_lack_descriptors(tmp_path):
    (tmp_path / "a.sift").write_text("128\n0\n")
    same(read(tmp_path / "a.sift"), BYTES[:0])
    assert "no descriptors" in refusal(tmp_path / "a.sift", b"1.0\n1\n5 5 0.1 0 0.1\n")


@pytest.mark.parametrize("suffix", [".yml", ".xml", ".json"])
@pytest.mark.parametrize("style", [0, cv2.FILE_NODE_FLOW])
@pytest.mark.parametrize(
    "items",
    [[3, -1, 20], [0.5, 2.0, 1e-20, -np.inf], ["a b", "07", "c", "x<y"], [[1, 2.5], [3, 4.0]]],
    ids=["integers", "floats", "words", "rows"],
)
def test_a_long_opencv_list_is_not_walked(tmp_path, monkeypatch, suffix, style, items):
    def write(name, value):
        if not isinstance(value, list):
            return storage.write(name, value)
        storage.startWriteStruct(name, cv2.FILE_NODE_SEQ | style)
        for item in value:
            write("", item)
        return storage.endWriteStruct()

    storage = cv2.FileStorage(str(tmp_path / f"a{suffix}"), cv2.FILE_STORAGE_WRITE)
    write("y", [9, 9])
    storage.startWriteStruct("set", cv2.FILE_NODE_MAP)
    write("y", items * 1001)
    storage.release()
    monkeypatch.setattr(opencv, "_items", None)
    same(read(tmp_path / f"a{suffix}", "set/y"), np.array(items * 1001))


def test_only_the_start_and_the_named_item_of_many_matrices_are_visited(tmp_path, monkeypatch):
    matrices = (f"  - {{rows: 1, cols: 2, dt: i, data: [{i}, 7]}}\n" for i in range(50))
    (tmp_path / "a.yml").write_text(f"%YAML:1.0\n---\nviews:\n{''.join(matrices)}")
    monkeypatch.setattr(opencv, "_MAX_WALKED", 3)
    assert read(tmp_path / "a.yml", "views/49").tolist() == [[49, 7]]
    assert refusal(tmp_path / "a.yml").count("1 x 2") == 3


def test_a_long_list_that_only_opencv_parses_is_read(tmp_path):
    (tmp_path / "a.json").write_text(f'{{\n// notes: [\n"y": {list(range(2001))}}}')
    assert read(tmp_path / "a.json").tolist() == list(range(2001))


def test_matlab_v4_is_read(tmp_path):
    path, rows = tmp_path / "a.mat", ROWS.astype(float)
    savemat(path, {"X": rows, "S": csc_matrix(rows), "y": ["ab", "cd"], "z": 1j * rows}, format="4")
    same(read(path, "X"), rows)
    same(read(path, "S"), rows)
    assert read(path, "y").tolist() == ["ab", "cd"]
    assert "complex" in refusal(path, key="z")
    assert "cut short" in refusal(path, path.read_bytes()[:-8])
    path.write_bytes(struct.pack(">5I2s2d", 1000, 1, 2, 0, 2, b"X", 3, 4))
    assert read(path).tolist() == [[3, 4]]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.mat", b" 1.0e+00 2.0e+00\n", "save -ascii"),
        ("a.json", b"[[1, 2], [3, 4]]", "bare list"),
        ("a.sift", b"SIFTV4.0" + bytes(40), "text format"),
        ("a.pt", b"PK\3\4", "extension"),
        ("a.npy.gz", gzip.compress(b"1", mtime=0), "Unpack"),
    ],
)
def test_a_format_that_is_not_read_is_not_called_damaged(tmp_path, name, content, cause):
    message = refusal(tmp_path / name, content)
    assert cause in message
    assert "damaged" not in message


@pytest.mark.parametrize("name", ["10.png", "12.tif", "12.pgm", "alpha.png"])
def test_a_deep_or_transparent_photo_gives_the_keypoints_of_the_plain_one(tmp_path, name):
    photo, path, plain = camera()[60:260, 160:360], tmp_path / name, tmp_path / "plain.png"
    Image.fromarray(photo).save(plain)
    if name == "alpha.png":
        Image.fromarray(np.dstack([0 * photo, ~photo])).save(path)
    else:
        cv2.imwrite(str(path), photo.astype(np.uint16) << (int(path.stem) - 8))
    assert len(read(plain)) > 50
    same(read(path), read(plain))
    same(halfhash.extract(path).codes, halfhash.extract(plain).codes)
