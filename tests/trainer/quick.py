"""A small labelled data set, and quick training on it with any method."""

import numpy as np

import halfhash
from halfhash.trainer import METHODS

RNG = np.random.default_rng(0)
Y = RNG.integers(4, size=300)
X = (RNG.integers(100, size=(4, 70))[Y] + RNG.integers(150, size=(300, 70))).astype(np.uint8)


def quick_parameters(method):
    """Parameters that cut a method's long loops short."""
    known = {name.rpartition("__")[2]: v for name, v in METHODS[method]().get_params().items()}
    small = {"n_iter": 3, "n_candidates": 100, "n_triplets": 3_000}
    return {name: value for name, value in small.items() if known.get(name)}


def train(rows, y, method, *arguments, **options):
    return halfhash.train(rows, y, method, *arguments, **options, **quick_parameters(method))
