"""halfhash's index and its peers, behind one interface. Peers may build on every core."""

from typing import Any

import faiss
import numpy as np
import usearch.index

import halfhash
from benchmarks.index.measuring import Array, Contender, Search, steps, whole_steps

OURS = "halfhash"
# FAISS asks for at least this many training rows for each cell.
_ROWS_PER_CELL = 39


def ours(index: halfhash.Index) -> Contender:
    method = index.search if index.model else index.search_codes

    def at(effort: float) -> Search:
        return lambda queries, k: method(queries, k, effort=effort, n_jobs=1)[1]

    return Contender(OURS, "effort", steps(1 / 32, 64), at)


def our_scan(codes: Array) -> Search:
    return lambda queries, k: halfhash.knn(queries, codes, k, n_jobs=1)[1]


def faiss_rows(factory: str, rows: Array) -> Any:
    index = faiss.index_factory(rows.shape[1], factory)
    index.train(rows)
    index.add(rows)
    return index


def faiss_search(index: Any, owner: Any = None, **attributes: int) -> Search:
    """The attributes are set at each call, since searches at other settings share the index."""

    def search(queries: Array, k: int) -> Array:
        for name, value in attributes.items():
            setattr(owner or index, name, value)
        return index.search(queries, k)[1]

    return search


def faiss_tuned(name: str, index: Any, setting: str, last: int, owner: Any = None) -> Contender:
    def at(value: int) -> Search:
        return faiss_search(index, owner, **{setting: value})

    return Contender(f"FAISS {name}", setting, whole_steps(last), at)


def faiss_binary_ivf(codes: Array, n_cells: int) -> Contender:
    """With a few thousand cells, a scan of the centres is faster than a graph of them."""
    index = faiss.index_binary_factory(8 * codes.shape[1], f"BIVF{n_cells}")
    index.cp.max_points_per_centroid = _ROWS_PER_CELL
    index.train(codes)
    index.add(codes)
    return faiss_tuned(f"BIVF{n_cells}", index, "nprobe", 256)


def faiss_binary_hnsw(codes: Array, n_links: int) -> Contender:
    index = faiss.IndexBinaryHNSW(8 * codes.shape[1], n_links)
    index.add(codes)
    return faiss_tuned(f"BHNSW{n_links}", index, "efSearch", 512, index.hnsw)


def faiss_multi_hash(codes: Array, n_tables: int, key_bits: int) -> Any:
    index = faiss.IndexBinaryMultiHash(8 * codes.shape[1], n_tables, key_bits)
    index.add(codes)
    return index


def faiss_binary_hashes(codes: Array, n_tables: int, key_bits: int) -> Contender:
    index = faiss_multi_hash(codes, n_tables, key_bits)
    name = f"FAISS BHash{n_tables}x{key_bits}"
    return Contender(name, "nflip", [0, 1, 2], lambda nflip: faiss_search(index, nflip=nflip))


def usearch_graph(codes: Array) -> Contender:
    index = usearch.index.Index(ndim=8 * codes.shape[1], metric="hamming", dtype="b1")
    index.add(np.arange(len(codes)), codes)

    def at(expansion: int) -> Search:
        def search(queries: Array, k: int) -> Array:
            index.expansion_search = expansion
            return np.atleast_2d(index.search(queries, k, threads=1).keys).astype(np.int64)

        return search

    return Contender("USearch", "expansion_search", whole_steps(512), at)


def usearch_signs(rows: Array) -> Contender:
    graph = usearch_graph(np.packbits(rows > 0, axis=1))

    def at(expansion: int) -> Search:
        search = graph.at(expansion)
        return lambda queries, k: search(np.packbits(queries > 0, axis=1), k)

    return Contender(f"{graph.name}, of signs", graph.setting, graph.values, at)
