"""Write the .hhi files and indexes.npz: `python -m tests.golden.record_indexes`."""

from pathlib import Path

import numpy as np

from halfhash import Index
from tests.support import oracle
from tests.support.indexes import (
    clustered_codes,
    clustered_rows,
    scan,
    scan_within,
    spread_ids,
    trained,
)
from tests.support.models import half_model

FOLDER = Path(__file__).parent
K, RADIUS, N_QUERIES = 5, 2, 8


def by_scan(index, stored, codes, ids, queries, query_codes):
    (index.add if index.model else index.add_codes)(stored, ids)
    nearest = scan(codes, ids, query_codes, K)
    near = scan_within(codes, ids, query_codes, RADIUS)
    names = "ids", "queries", "codes", "distances", "nearest", "offsets", "near_distances", "near"
    return index, dict(zip(names, (ids, queries, query_codes, *nearest, *near), strict=True))


def ready_codes():
    """Enough for cells, with ids that are stored in 2 bytes."""
    codes, queries = clustered_codes(2_100, 4), clustered_codes(N_QUERIES, 4, seed=1)
    ids = 10**12 + 3 * np.random.default_rng(0).permutation(len(codes))
    return by_scan(Index(n_bytes=4), codes, codes, ids, queries, queries)


def with_a_model():
    rows, queries = clustered_rows(200), clustered_rows(N_QUERIES, seed=1)
    model = half_model(rows.shape[1], 21)
    codes, query_codes = (oracle.encode(model._spec, each) for each in (rows, queries))
    return by_scan(Index(model), rows, codes, spread_ids(len(rows)), queries, query_codes)


def with_a_decoder(metric):
    index, queries = Index(trained("autoencoder"), metric), clustered_rows(N_QUERIES, seed=1)
    ids = index.add(clustered_rows(200))
    distances, nearest = index.search(queries, K, effort=np.inf)
    return index, {"ids": ids, "queries": queries, "distances": distances, "nearest": nearest}


if __name__ == "__main__":
    made = {
        "codes": ready_codes(),
        "model": with_a_model(),
        **{metric: with_a_decoder(metric) for metric in ("l2", "cosine")},
    }
    arrays = {}
    for name, (index, answers) in made.items():
        index.save(FOLDER / f"{name}.hhi")
        arrays |= {f"{name}.{key}": value for key, value in answers.items()}
    np.savez_compressed(FOLDER / "indexes.npz", **arrays)
