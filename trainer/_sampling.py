"""Draw the rows on which a costly step is run."""

import numpy as np

from halfhash.bindings import Indices


def sample_rows(n_rows: int, most: int, rng: np.random.Generator) -> Indices:
    """Up to `most` different row numbers, in rising order."""
    if n_rows <= most:
        return np.arange(n_rows)
    return np.sort(rng.choice(n_rows, most, replace=False))
