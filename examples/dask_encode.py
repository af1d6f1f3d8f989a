"""Encode a large .npy file on a Dask cluster, or build its index there.

    python examples/dask_encode.py sift-256 features.npy codes.npy [--scheduler ADDRESS]
    python examples/dask_encode.py sift-256 features.npy rows.hhi [--metric cosine]

Without --scheduler it starts processes on this machine. With it, every worker needs halfhash,
and must see the features at the same path.
"""

import argparse
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import dask
import dask.array as da
import numpy as np
from dask.distributed import Client, LocalCluster
from numpy.typing import NDArray

import halfhash


def encode(model: halfhash.Model, X: Any) -> Any:
    """The lazy codes of any Dask array of rows. The model is pickled to the workers."""
    X = X.rechunk({1: -1})  # A code needs its whole row.
    return X.map_blocks(
        model.encode, chunks=(X.chunks[0], (model.n_bytes,)), meta=np.empty((0, 0), np.uint8)
    )


def build_index(model: halfhash.Model, X: Any, metric: str = "l2") -> Any:
    """The lazy index of a Dask array, whose ids are the rows' numbers.

    Each block becomes a shard on its own worker. The shards are small, so one task merges them.
    """
    X = X.rechunk({1: -1})
    starts = np.cumsum([0, *X.chunks[0]])[:-1]
    model = dask.delayed(model)  # So that the graph holds it once.
    blocks = zip(X.to_delayed().ravel(), starts, strict=True)
    shards = [dask.delayed(_build_shard)(model, metric, rows, start) for rows, start in blocks]
    return dask.delayed(_merge)(model, metric, shards)


def _build_shard(
    model: halfhash.Model, metric: str, rows: NDArray[Any], start: int
) -> halfhash.Index:
    shard = halfhash.Index(model, metric)
    shard.add(rows, ids=start + np.arange(len(rows)))
    return shard


def _merge(model: halfhash.Model, metric: str, shards: list[halfhash.Index]) -> halfhash.Index:
    whole = halfhash.Index(model, metric)
    for shard in shards:
        whole.merge(shard)
    return whole


def lazy_rows(path: Path, block_rows: int) -> Any:
    """Each worker reads its own blocks, so that no features pass through the scheduler."""
    rows = halfhash.data.read(path)
    chunks = da.core.normalize_chunks((block_rows, -1), rows.shape)
    return da.map_blocks(_read_block, path.resolve(), chunks=chunks, meta=np.array(rows[:0]))


def _read_block(path: Path, block_info: Any = None) -> NDArray[Any]:
    start, stop = block_info[None]["array-location"][0]
    return halfhash.data.read(path)[start:stop]


def _local_cluster(n_workers: int | None) -> Any:
    # With no dashboard, the scheduler still serves HTTP, by default on every interface.
    quiet = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    return LocalCluster(
        host="127.0.0.1", dashboard_address=None, scheduler_kwargs=quiet, n_workers=n_workers
    )


def main() -> None:
    parser = argparse.ArgumentParser(description="Encode or index a .npy file on a Dask cluster.")
    parser.add_argument("model")
    parser.add_argument("features", type=Path)
    parser.add_argument("output", type=Path, help="a new .npy file of codes, or a new .hhi index")
    parser.add_argument("--metric", choices=["l2", "cosine"], default="l2", help="of an index")
    parser.add_argument("--scheduler", help="the address of a running cluster")
    parser.add_argument("--workers", type=int, help="processes to start, without --scheduler")
    parser.add_argument("--block-rows", type=int, default=500_000)
    given = parser.parse_args()
    if given.output.suffix not in (".npy", ".hhi"):
        parser.error(f"{given.output} must end in .npy or .hhi.")
    if given.output.exists() or not given.output.parent.is_dir():
        parser.error(f"{given.output} must be a new file in a folder that exists.")

    model, X = halfhash.load(given.model), lazy_rows(given.features, given.block_rows)
    workers = nullcontext(given.scheduler) if given.scheduler else _local_cluster(given.workers)
    with workers as cluster, Client(cluster):
        if given.output.suffix == ".hhi":
            build_index(model, X, given.metric).compute().save(given.output)
        else:
            # Codes too large for one machine can stay spread out: see dask.array.to_zarr.
            np.save(given.output, encode(model, X).compute())


if __name__ == "__main__":
    main()
