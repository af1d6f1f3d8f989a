"""The work of `halfhash demo`: match photos, train and time a model, and find a picture."""

import time
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from numpy.typing import NDArray
from sklearn.metrics import euclidean_distances, label_ranking_average_precision_score

from halfhash import export, trainer
from halfhash._files import StrPath
from halfhash.bindings import Model
from halfhash.cli._demo_gallery import Recognition, find_sample_photo
from halfhash.cli._demo_photos import PhotoPair, match_sample_photo
from halfhash.data import load_sample
from halfhash.evaluation import CodingTime, coding_time, retrieval
from halfhash.trainer import DEFAULT_METHOD

_N_BITS = 128
_FILE_NAMES = {
    "model": "sift.hhm",
    "header": "sift.h",
    "blob": "sift.bin",
    "photo_a": "a.jpg",
    "photo_b": "b.jpg",
    "matches": "matches.png",
    "gallery": "pictures.hhg",
    "frame": "frame.jpg",
    "found": "found.png",
}


@dataclass(frozen=True)
class Score:
    name: str
    n_bytes: int
    mean_average_precision: float


@dataclass(frozen=True)
class Demo:
    method: str
    n_bits: int
    fingerprint: int
    n_training_rows: int
    n_training_photos: int
    training_seconds: float
    n_held_out_photos: int
    n_queries: int
    n_database: int
    scores: tuple[Score, ...]
    files: dict[str, str]
    timing: CodingTime
    photo_pair: PhotoPair
    recognition: Recognition


@dataclass(frozen=True, eq=False)
class Search:
    """The first row of each track is a query, which should find the track's other rows."""

    rows: NDArray[np.uint8]
    tracks: NDArray[np.int64]

    @property
    def is_query(self) -> NDArray[np.bool_]:
        return np.isin(np.arange(len(self.tracks)), np.unique(self.tracks, return_index=True)[1])

    def by_hamming(self, model: Model) -> float:
        query = self.is_query
        return retrieval(
            model,
            self.rows[~query],
            self.rows[query],
            database_labels=self.tracks[~query],
            query_labels=self.tracks[query],
        ).mean_average_precision

    def by_euclidean(self) -> float:
        query = self.is_query
        distances = euclidean_distances(self.rows[query], self.rows[~query], squared=True)
        relevant = self.tracks[query, None] == self.tracks[~query]
        return float(label_ranking_average_precision_score(relevant, -distances))


def run_demo(folder: StrPath) -> Demo:
    """Write each of the demo's files into `folder`. It replaces only those of an earlier demo."""
    if Path(folder).exists() and not Path(folder).is_dir():
        raise ValueError(f"{folder} is a file, and the demo writes a folder. Give another name.")
    export.check_folder(Path(folder))
    with TemporaryDirectory() as scratch:
        demo = _run(_paths_in(scratch))
        export.write_folder(
            folder, {file.name: file.read_bytes() for file in Path(scratch).iterdir()}
        )
    return replace(demo, files=_paths_in(folder))


def _paths_in(folder: StrPath) -> dict[str, str]:
    return {form: str(Path(folder, name)) for form, name in _FILE_NAMES.items()}


def _run(files: dict[str, str]) -> Demo:
    sample = load_sample()
    is_held_out, is_training = sample.held_out, ~sample.held_out

    start = time.perf_counter()
    model = trainer.train(
        sample.descriptors[is_training], sample.tracks[is_training], n_bits=_N_BITS, random_state=0
    )
    seconds = time.perf_counter() - start

    untrained = trainer.train(
        sample.descriptors[is_training], method="rhalf", n_bits=_N_BITS, random_state=0
    )
    search = Search(sample.descriptors[is_held_out], sample.tracks[is_held_out])
    scores = (
        Score("rhalf (random tests)", model.n_bytes, search.by_hamming(untrained)),
        Score(f"{DEFAULT_METHOD} (trained)", model.n_bytes, search.by_hamming(model)),
        Score("SIFT, uncompressed", search.rows[0].nbytes, search.by_euclidean()),
    )

    model.save(files["model"])
    export.write(model, files["header"], to="header")
    export.write(model, files["blob"], to="blob")
    return Demo(
        method=DEFAULT_METHOD,
        n_bits=model.n_bits,
        fingerprint=model.fingerprint,
        n_training_rows=int(is_training.sum()),
        n_training_photos=len(np.unique(sample.photos[is_training])),
        training_seconds=seconds,
        n_held_out_photos=len(np.unique(sample.photos[is_held_out])),
        n_queries=int(search.is_query.sum()),
        n_database=int((~search.is_query).sum()),
        scores=scores,
        files=files,
        timing=coding_time(model, sample.descriptors),
        photo_pair=match_sample_photo(files["photo_a"], files["photo_b"], files["matches"]),
        recognition=find_sample_photo(files["gallery"], files["frame"], files["found"]),
    )
