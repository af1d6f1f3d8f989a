import os

import cv2
import numpy as np
import pytest
from scipy.spatial.distance import cdist
from skimage import data

from halfhash.data import tracks_from_photos
from halfhash.data._tracks.from_photos import photo_files

PHOTO = data.camera()[80:240, 180:340]


def write(path, image=PHOTO):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(cv2.imencode(".png", image)[1].tobytes())
    return path


def test_the_walk_is_sorted_and_passes_over_hidden_names_and_loops(tmp_path):
    for name in ["b.JPG", "a/z.png", "a/deep/y", "._b.JPG", ".thumbnails/c.png"]:
        write(tmp_path / name)
    (tmp_path / "a/loop").symlink_to(tmp_path)
    found = [file.relative_to(tmp_path).as_posix() for file in photo_files(tmp_path)]
    assert found == ["a/deep/y", "a/z.png", "b.JPG"]


def test_a_row_is_usually_nearest_to_another_of_its_track(tmp_path):
    X, y = tracks_from_photos([write(tmp_path / "a.PNG")])
    assert (X.dtype, X.shape, y.dtype) == (np.uint8, (len(y), 128), np.int64)
    assert np.bincount(y).min() >= 3
    distances = cdist(X, X) + np.diag(np.full(len(X), np.inf))
    assert np.mean(y[distances.argmin(axis=1)] == y) > 0.8


def test_only_the_seed_changes_the_result(tmp_path):
    write(tmp_path / "a.png")
    one, two = (tracks_from_photos(tmp_path, n_jobs=jobs) for jobs in (1, 2))
    assert all(map(np.array_equal, one, two))
    assert not np.array_equal(one[0], tracks_from_photos(tmp_path, random_state=1)[0])


def test_the_row_limit_keeps_whole_tracks_of_every_photo(tmp_path):
    first = write(tmp_path / "a.png")
    write(tmp_path / "b.png", data.gravel()[:160, :160])
    full, full_labels = tracks_from_photos(tmp_path)
    X, y = tracks_from_photos(tmp_path, max_rows=300)
    assert 250 < len(X) <= 300 < len(full)
    assert np.array_equal(X, full[full_labels <= y.max()])
    # Only a track of the first photo can hold one of its descriptors exactly.
    own = cv2.SIFT_create().detectAndCompute(cv2.imread(str(first), 0), None)[1]
    from_first = np.unique(y[cdist(X, own).min(axis=1) == 0])
    assert 0 < len(from_first) <= y.max() // 2 + 1


def test_each_unusable_file_is_named_in_a_warning(tmp_path):
    photo = write(tmp_path / "good.png")
    write(tmp_path / "blank.png", np.full((60, 60), 200, np.uint8))
    write(tmp_path / "dot.png", np.zeros((1, 1), np.uint8))
    (tmp_path / "cut.png").write_bytes(photo.read_bytes()[:40])
    (tmp_path / "empty.jpg").touch()
    (tmp_path / "notes.txt").write_text("Holiday")
    (tmp_path / "gone.jpg").symlink_to("nowhere")
    os.mkfifo(tmp_path / "pipe.jpg")
    with pytest.warns(UserWarning, match="Skipped") as caught:
        X, _ = tracks_from_photos(tmp_path)
    assert len(X) > 100
    for file in tmp_path.iterdir():
        assert sum(str(file) in str(warning.message) for warning in caught) == (file != photo)


def test_no_usable_photo_is_an_error(tmp_path):
    with pytest.raises(FileNotFoundError):
        tracks_from_photos(tmp_path / "typo")
    with pytest.raises(ValueError, match="no files were found"):
        tracks_from_photos(tmp_path)
    (tmp_path / "notes.txt").write_text("Holiday")
    with pytest.warns(UserWarning, match="notes"), pytest.raises(ValueError, match="every file"):
        tracks_from_photos(tmp_path)
