"""Print the time and score of each way to match an image pair: `make image-pair`."""

import argparse

from benchmarks.common import blas


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sequences", required=True, help="the folder of Oxford sequences")
    parser.add_argument("--pair", default="graf/img3", help="the second image: %(default)s")
    parser.add_argument("models", nargs="*", default=["sift-64", "sift-128", "sift-256"])
    options = parser.parse_args()
    kernels = blas.load_fastest()

    # Imported only now, because NumPy and FAISS choose their BLAS kernels as they load.
    from benchmarks.accuracy.pipelines import report

    print(report(options.sequences, options.pair, options.models, kernels["faiss"]))


if __name__ == "__main__":
    main()
