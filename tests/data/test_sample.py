import sys

import numpy as np
import pytest
from sklearn.neighbors import NearestNeighbors

from halfhash.data._sample import load_sample
from tests.support import ROOT, run

FOLDER = ROOT / "src/halfhash/data/sample"


@pytest.fixture(scope="module")
def sample():
    return load_sample()


def test_the_sample_is_at_most_two_megabytes():
    assert sum(path.stat().st_size for path in FOLDER.iterdir()) <= 2_000_000


def test_the_rows_are_sift_in_tracks_of_three_or_more(sample):
    assert sample.descriptors.dtype == np.uint8
    assert sample.descriptors.shape == (len(sample.tracks), 128)
    # OpenCV scales each descriptor to a length of 512 before it rounds.
    assert np.linalg.norm(sample.descriptors, axis=1) == pytest.approx(512, rel=0.02)
    assert np.bincount(sample.tracks).min() >= 3


def test_whole_photos_and_tracks_are_held_out(sample):
    held = sample.held_out
    assert 0.1 < held.mean() < 0.5
    assert not set(sample.photos[held]) & set(sample.photos[~held])
    assert not set(sample.tracks[held]) & set(sample.tracks[~held])


def test_the_nearest_descriptor_is_mostly_of_the_same_track(sample):
    rows, tracks = sample.descriptors[sample.held_out], sample.tracks[sample.held_out]
    nearest = NearestNeighbors(n_neighbors=1).fit(rows.astype(np.float32)).kneighbors()[1][:, 0]
    assert np.mean(tracks[nearest] == tracks) > 0.7


def test_every_photo_is_credited(sample):
    lines = (FOLDER / "CREDITS.md").read_text(encoding="utf-8").splitlines()
    for number, rows in enumerate(np.bincount(sample.photos)):
        (line,) = (line for line in lines if line.startswith(f"| {number} |"))
        assert line.endswith(f"| {rows:,} |")


def test_loading_needs_only_numpy():
    code = "import sys, halfhash.data as s; s.load_sample(); print(*sys.modules)"
    modules = set(run(sys.executable, "-c", code).decode().split())
    assert not modules & {"cv2", "skimage", "scipy", "sklearn"}
