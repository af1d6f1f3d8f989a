"""Score and time keypoint codes on image sequences in the Oxford or HPatches layout.

python examples/benchmark_keypoints.py oxford/ [MODEL ...]
"""

import argparse

import halfhash
from halfhash import evaluation


def benchmark(models: dict[str, halfhash.Model], folder: str) -> None:
    sequences = evaluation.read_sequences(folder)  # Extracts keypoints once.
    print("Descriptor    Bytes  Score  ns a row  Projection, ns")
    for name, model in models.items():
        score = evaluation.matching(model, sequences)
        times = evaluation.coding_time(model)
        (own,) = (kernel for kernel in times.kernels if kernel.name == model.kernel)
        print(
            f"{name:12} {model.n_bytes:6} {score.mean_average_precision:6.3f}"
            f" {own.batch.median_ns:9.1f} {times.projection.batch.median_ns:15.1f}"
        )
    if score.sift:  # A pixel model is scored without it if OpenCV is not installed.
        print(f"{'SIFT':12} {128:6} {score.sift.mean_average_precision:6.3f}")
    print(f"\nOne thread of {times.cpu}. The projection's BLAS is {times.blas}.")
    if times.faster_blas_kernel:
        print(f"For a faster BLAS kernel, set OPENBLAS_CORETYPE={times.faster_blas_kernel}.")


def main() -> None:
    parser = argparse.ArgumentParser(description="Score and time keypoint codes.")
    parser.add_argument("sequences", help="a sequence, or a folder of them")
    parser.add_argument("models", nargs="*", default=["sift-64", "sift-256"])
    given = parser.parse_args()

    try:
        models = {name: halfhash.load(name) for name in given.models}
        benchmark(models, given.sequences)
    except (ValueError, OSError, ImportError) as error:
        parser.exit(1, f"Error: {error}\n")


if __name__ == "__main__":
    main()
