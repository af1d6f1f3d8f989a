"""The labelled public data sets, as training rows and queries. See docs/benchmarks/README.md."""

import gzip
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.io import loadmat
from sklearn.cluster import KMeans
from threadpoolctl import threadpool_limits

# Where Debian's dataset-fashion-mnist puts it.
FASHION_MNIST = Path("/usr/share/datasets/fashion-mnist")
N_QUERIES = 1_000


@dataclass(frozen=True, eq=False)
class Dataset:
    """The training rows are also the database that the queries search."""

    X: NDArray[Any]
    y: NDArray[Any]
    queries: NDArray[Any]
    query_labels: NDArray[Any]

    def validation(self) -> "Dataset":
        """The last training rows as queries, to choose settings without the test rows."""
        n = min(N_QUERIES, len(self.X) // 5)
        return Dataset(self.X[:-n], self.y[:-n], self.X[-n:], self.y[-n:])

    def clustered(self, n_clusters: int) -> "Dataset":
        """With the k-means clusters of the training rows as classes."""
        # With more threads the order of k-means's sums, and so its result, varies.
        with threadpool_limits(1):
            kmeans = KMeans(n_clusters, max_iter=50, random_state=0).fit(self.X)
            return Dataset(self.X, kmeans.labels_, self.queries, kmeans.predict(self.queries))


def cifar10_gist(data: Path) -> Dataset:
    """50,000 rows of 512 GIST features in 10 classes, and the first 1,000 test rows."""
    return _from_npz(data / "cifar10_gist512.npz")


def scene(data: Path) -> Dataset:
    """1,211 rows of 294 features with 6 tags, and the first 1,000 test rows."""
    return _from_npz(data / "scene.npz")


def corel5k(data: Path) -> Dataset:
    """4,500 rows of 1,000 visual-word counts with 260 tags, and the 499 test rows."""

    def read(name: str, suffix: str = "") -> NDArray[Any]:
        arrays = loadmat(data / f"corel5k/corel5k_{name}.mat")
        return np.ascontiguousarray(arrays[f"corel5k_{name}{suffix}"])

    return Dataset(
        read("train_DenseSift", "_data").astype(np.float32),
        read("train_Label"),
        read("test_DenseSift", "_data").astype(np.float32),
        read("test_Label"),
    )


def fashion_mnist(folder: Path = FASHION_MNIST) -> Dataset:
    """60,000 rows of 784 pixels in 10 classes, and the first 1,000 test rows."""

    def read(name: str, header_bytes: int) -> NDArray[np.uint8]:
        content = gzip.decompress((folder / f"{name}-ubyte.gz").read_bytes())
        return np.frombuffer(content, np.uint8, offset=header_bytes)

    return Dataset(
        read("train-images-idx3", 16).reshape(-1, 784),
        read("train-labels-idx1", 8),
        read("t10k-images-idx3", 16).reshape(-1, 784)[:N_QUERIES],
        read("t10k-labels-idx1", 8)[:N_QUERIES],
    )


def _from_npz(path: Path) -> Dataset:
    with np.load(path) as arrays:
        return Dataset(
            arrays["X_train"].astype(np.float32),
            arrays["y_train"],
            arrays["X_test"][:N_QUERIES].astype(np.float32),
            arrays["y_test"][:N_QUERIES],
        )


# Each loader takes the folder of public data.
DATASETS: dict[str, Callable[[Path], Dataset]] = {
    "corel5k": corel5k,
    "scene": scene,
    "cifar10-gist": cifar10_gist,
    "fashion-mnist": lambda _: fashion_mnist(),
}
