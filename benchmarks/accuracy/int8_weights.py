"""Print the accuracy of int8 weights beside that of float32 weights."""

import argparse
from pathlib import Path

import halfhash
from benchmarks.common.datasets import fashion_mnist
from halfhash.data import load_sample
from halfhash.evaluation import matching, read_sequences, retrieval

WEIGHTS = ("float32", "int8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="see docs/benchmarks/README.md")
    parser.add_argument("--methods", nargs="+", default=["lsh", "itq"])
    parser.add_argument("--bits", type=int, default=64)
    arguments = parser.parse_args()

    fashion, tracks = fashion_mnist(), load_sample()
    oxford = read_sequences(arguments.data / "oxford")

    def mean_average_precision(method: str, weights: str) -> float:
        model = halfhash.train(fashion.X, fashion.y, method, arguments.bits, weights=weights)
        return retrieval(
            model,
            fashion.X,
            fashion.queries,
            database_labels=fashion.y,
            query_labels=fashion.query_labels,
        ).mean_average_precision

    def matching_score(method: str, weights: str) -> float:
        X, y = tracks.descriptors, tracks.tracks
        model = halfhash.train(X, y, method, arguments.bits, weights=weights)
        return matching(model, oxford).mean_average_precision

    measures = {"Fashion-MNIST mAP": mean_average_precision, "Oxford matching": matching_score}
    print(f"| Measure | Method | {' | '.join(WEIGHTS)} |\n|---|---|---|---|")
    for name, measure in measures.items():
        for method in arguments.methods:
            scores = " | ".join(f"{measure(method, weights):.4f}" for weights in WEIGHTS)
            print(f"| {name} | `{method}` | {scores} |", flush=True)


if __name__ == "__main__":
    main()
