"""Print the Hamming-ranking mAP of some methods on labelled data, beside FAISS's ITQ."""

import argparse
from pathlib import Path

import faiss
import numpy as np

import halfhash
from benchmarks.common.datasets import DATASETS, Dataset
from halfhash.evaluation import Codes, score_codes

PEER = "FAISS ITQ"


def codes(method: str, data: Dataset, n_bits: int) -> tuple[Codes, Codes]:
    """The codes of the database and of the queries."""
    if method == PEER:
        index = faiss.index_factory(data.X.shape[1], f"ITQ{n_bits},LSH")
        index.train(data.X.astype(np.float32))
        return index.sa_encode(data.X), index.sa_encode(data.queries)
    model = halfhash.train(data.X, data.y, method, n_bits)
    return model.encode(data.X), model.encode(data.queries)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="see docs/benchmarks/README.md")
    parser.add_argument("--datasets", nargs="+", choices=DATASETS, default=list(DATASETS))
    parser.add_argument("--methods", nargs="+", default=["half-rank", "rhalf", PEER])
    parser.add_argument("--bits", type=int, default=64)
    parser.add_argument("--validation", action="store_true", help="Hold out training rows instead.")
    arguments = parser.parse_args()

    print(f"| mAP at {arguments.bits} bits | {' | '.join(arguments.methods)} |")
    print("|---" * (1 + len(arguments.methods)) + "|")
    for name in arguments.datasets:
        data = DATASETS[name](arguments.data)
        if arguments.validation:
            data = data.validation()
        scores = [
            score_codes(
                *codes(method, data, arguments.bits),
                arguments.bits,
                database_labels=data.y,
                query_labels=data.query_labels,
            ).mean_average_precision
            for method in arguments.methods
        ]
        print(f"| {name} | {' | '.join(f'{score:.3f}' for score in scores)} |", flush=True)


if __name__ == "__main__":
    main()
