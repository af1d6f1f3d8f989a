"""On degenerate data, every method gives a valid model and reports its stuck bits, or refuses."""

import re
import warnings

import numpy as np
import pytest

from halfhash.trainer import METHODS
from tests.trainer.quick import X, Y, train

CASES = {
    "constant columns": (np.hstack([X[:, :20], np.full((300, 20), 7)]), Y),
    "only constant columns": (np.full((300, 20), 7), Y),
    "duplicate rows": (np.tile(X[:6], (50, 1)), np.tile(Y[:6], 50)),
    "one class": (X, np.zeros(300)),
    "more bits than tests": (X[:, :3], Y),
}
# Only these may be refused, and only for this cause.
CAUSES = {
    "only constant columns": "the same",
    "one class": "one class",
    "more bits than tests": "only 6 different comparisons",
}


@pytest.mark.parametrize("case", CASES)
@pytest.mark.parametrize("method", METHODS)
def test_stuck_bits_are_counted_or_the_data_is_refused(method, case):
    rows, y = CASES[case]
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", UserWarning)
        try:
            model = train(rows, y, method, 16)
        except ValueError as error:
            if case in CAUSES and CAUSES[case] in str(error):
                return
            raise
    bits = np.unpackbits(model.encode(rows), axis=1)
    n_stuck = (bits == bits[0]).all(axis=0).sum()
    said = " ".join(str(warning.message) for warning in caught)
    reported = re.findall(r"(\d+) of the 16 bits \w+ stuck", said)
    assert reported == ([str(n_stuck)] if n_stuck else [])
