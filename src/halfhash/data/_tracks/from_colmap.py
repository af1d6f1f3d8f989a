"""Labelled descriptors from the matches in a COLMAP database."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from halfhash._files import StrPath
from halfhash._progress import task
from halfhash.data._formats.colmap import Database, open_database
from halfhash.data._formats.errors import errors_with_filename
from halfhash.data._tracks.row_limit import MAX_ROWS, Labelled, check_max_rows, limit_rows, renumber

Indices = NDArray[np.int64]


def tracks_from_colmap(
    path: StrPath, *, max_rows: int = MAX_ROWS, random_state: int | None = 0
) -> Labelled:
    """Make training data from the verified matches in a COLMAP database, which is only read.

    Keypoints that a chain of matches joins form a track, and share a label. A track with two
    keypoints of one image holds a wrong match, and is dropped. COLMAP's SIFT differs from
    OpenCV's, so use the model on descriptors from COLMAP.

    Parameters
    ----------
    path
        The database, after feature extraction and matching.
    max_rows, random_state
        Whole tracks are drawn at random to fit.

    Returns
    -------
    descriptors, labels
        SIFT gives uint8 of shape (n, 128), and ALIKED or LoMa gives float32. The labels are int64
        of shape (n,), and ascend from 0 with no gaps.

    Examples
    --------
    >>> model = halfhash.train(*halfhash.data.tracks_from_colmap("database.db"), n_bits=256)
    """
    check_max_rows(max_rows)
    rng = np.random.default_rng(random_state)
    with errors_with_filename(path), open_database(Path(path)) as database:
        keypoints, tracks = _consistent_tracks(database.verified_matches(), database.spans)
        labels = rng.permutation(tracks.max() + 1)[tracks]
        rows = limit_rows(labels, max_rows)
        return _descriptors(database, keypoints[rows]), renumber(labels[rows])


def _consistent_tracks(matches: Indices, spans: dict[int, range]) -> tuple[Indices, Indices]:
    """Return the keypoints of the tracks that visit no image twice, and their track numbers."""
    # Imported here because SciPy would slow the start of every command.
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    keypoints, ends = np.unique(matches.ravel(), return_inverse=True)
    edges = np.ones(len(matches), bool), (ends[0::2], ends[1::2])
    graph = coo_array(edges, shape=(len(keypoints), len(keypoints)))
    tracks = connected_components(graph, directed=False)[1].astype(np.int64)
    images = np.searchsorted([span.stop for span in spans.values()], keypoints, side="right")
    track_images, counts = np.unique(tracks * len(spans) + images, return_counts=True)
    kept = ~np.isin(tracks, track_images[counts > 1] // len(spans))
    if not kept.any():
        raise ValueError("every track holds two keypoints of one image. Match more strictly.")
    return keypoints[kept], tracks[kept]


def _descriptors(database: Database, wanted: Indices) -> NDArray[Any]:
    descriptors = np.empty((len(wanted), database.n_features), database.dtype)
    with task("Reading descriptors", len(database.spans)) as advance:
        for image, span in database.spans.items():
            rows = np.flatnonzero((span.start <= wanted) & (wanted < span.stop))
            if len(rows):
                descriptors[rows] = database.descriptors(image)[wanted[rows] - span.start]
            advance(1)
    return descriptors
